// The report of an extrapolation.

/** Maps scattered values on the two axes along which the points spread most, each pixel by its nearest point. */
function scatteredMaps(parent, points, layers) {
  const spans = [0, 1, 2].map((axis) => {
    const values = points.map((point) => point[axis]).sort((a, b) => a - b);
    return { axis, low: values[0], size: values.at(-1) - values[0] };
  });
  const [u, v] = spans.sort((a, b) => b.size - a.size).slice(0, 2).sort((a, b) => a.axis - b.axis);
  const longest = Math.max(u.size, v.size) || 1;
  const [xs, ys] = [u, v].map(({ low, size }) => {
    const count = Math.max(12, Math.round((120 * size) / longest));
    return Array.from({ length: count }, (_, i) => low + (size * i) / (count - 1));
  });
  const nearest = xs.flatMap((x) => ys.map((y) => {
    const distances = points.map((point) => (point[u.axis] - x) ** 2 + (point[v.axis] - y) ** 2);
    return distances.indexOf(Math.min(...distances));
  }));
  const maps = add(parent, "div", "", "maps");
  for (const [title, values, top] of layers) {
    addMap(maps, title, { xs, ys, names: "xyz"[u.axis] + "xyz"[v.axis] }, nearest.map((i) => values[i]), top);
  }
}

/** Shows points that lie in a few planes of constant z plane by plane, and others all together. */
function addPlanes(parent, coordinates, layers) {
  const points = Array.from({ length: coordinates.length / 3 }, (_, i) => coordinates.slice(3 * i, 3 * i + 3));
  const levels = [...new Set(points.map((point) => point[2]))];
  for (const level of levels.length <= 4 ? levels : [null]) {
    const pick = (values) => values.filter((_, i) => level === null || points[i][2] === level);
    if (level !== null) add(parent, "h3", `z = ${level} m`);
    scatteredMaps(parent, pick(points), layers.map(([title, values, top]) => [title, pick(values), top]));
  }
}

const { summary, measured, predicted } = data;
const page = addPage(`Fitted by "${summary.method}" to ${summary.probes} probes; fluxloop ${summary.version}. ` +
  "Apart from the table that was given, every field here is computed.");
for (const warning of summary.warnings) add(page, "p", warning, "warning");
add(page, "h2", "The fit");
addTable(page, ["what", "value"], [
  ["cross-validated error", percent(summary.cross_validated_error)],
  ["by", summary.cross_validation],
  ["error at the probes that were fitted", percent(summary.fit_error)],
  [`sources' box (m), ${summary.hull_box_given ? "given" : "estimated"}`, summary.hull_box_m.map((value) => brief(value)).join(", ")],
  ...Object.entries(summary.findings).map(([name, value]) => [name, brief(value)]),
]);
add(page, "p", "Both errors are relative L2 errors against the given values, so they include those values' noise. An offset and outliers that the fit found are left out.");

add(page, "h2", "At the probes");
const residuals = measured.flux.map((value, i) => (value === null ? null : value - measured.fitted[i]));
const peak = largest(magnitudes(measured.fitted));
addPlanes(page, measured.points, [["|B|, given", magnitudes(measured.flux), peak], ["|B|, fitted", magnitudes(measured.fitted), peak],
  ["|residual|", magnitudes(residuals)]]);
const numbers = magnitudes(measured.flux).map((_, i) => 1 + i * measured.stride);
addComparison(page, "chart wide", "Fitted (lines) and given (dots)", "probe", numbers, measured.fitted, measured.flux);
addComparison(page, "chart wide", "Residuals", "probe", numbers, residuals, []);

add(page, "h2", "Predicted");
const layers = [["|B|", magnitudes(predicted.flux)]];
if (predicted.deviations.length > 0) layers.push(["its standard deviation", magnitudes(predicted.deviations)]);
addPlanes(page, predicted.points, layers);
addSettings(page);
