// The report of a validation.

const { summary, abscissa } = data;
const colourOf = (name) => Object.fromEntries(COMPONENTS)[name] ?? "#4b5565";

/** The model as lines over the measurement as dots, and their difference beside it. */
function addOverlay(parent, { title, curves }) {
  const all = (key) => curves.flatMap((own) => own[key]);
  const [stretch, alongUnit] = abscissa.unit ? prefixed(largest(all("along")), abscissa.unit) : [1, ""];
  const [factor, unit] = prefixed(largest([...all("measured"), ...all("model")]), "T");
  const xTitle = alongUnit ? `${abscissa.name} (${alongUnit})` : abscissa.name;
  const points = (along, values) => series(along.map((x) => x * stretch), values.map((y) => y * factor));
  const overlay = curves.flatMap(({ name, along, measured, model }) => [
    { ...curve(`${name}, model`, points(along, model), colourOf(name)), pointRadius: along.length > 1 ? 0 : 5 },
    { ...curve(`${name}, measured`, points(along, measured), curves.length > 1 ? `${colourOf(name)}80` : "#1d243080"),
      borderWidth: 0, pointRadius: along.length > 300 ? 1.7 : 2.5 },
  ]);
  const errors = curves.map(({ name, along, error }) =>
    ({ ...curve(name, points(along, error), colourOf(name)), pointRadius: along.length > 50 ? 0 : 2 }));
  const row = add(parent, "div", "", "maps");
  addChart(row, "chart wide", title, overlay, xTitle, `B (${unit})`);
  addChart(row, "chart wide", `${title}: model less measurement`, errors, xTitle, `error (${unit})`);
}

const model = summary.answered_by === "fem" ? "The finite-element solver"
  : `The surrogate ${summary.answered_by}, which expects a relative error of ${percent(summary.error_estimate)},`;
const page = addPage(`${model} against ${summary.measured}: the ${summary.field} field.`);
add(page, "h2", summary.passed ? "Pass" : "Fail", summary.passed ? "" : "warning");
add(page, "p", `Each group may have an RMS error of ${percent(summary.tolerance)}`
  + (summary.peak_tolerance ? ` and a peak error of ${percent(summary.peak_tolerance)}` : "") + " of its measured peak.");
if (data.factor !== 1) {
  const from = data.passing_time > 0 && "time_offset_s" in summary ? `, from ${quantity(data.passing_time, "s")} on` : "";
  add(page, "p", `The model's field is multiplied by ${data.factor}${from}.`);
}
if (summary.time_offset_s || summary.time_offset_fitted) {
  const way = summary.time_offset_s < 0 ? "earlier" : "later";
  add(page, "p", `The measurement is moved ${quantity(Math.abs(summary.time_offset_s), "s")} ${way}, `
    + (summary.time_offset_fitted ? "which is fitted." : "as the study says."));
}
if (summary.hand_over) add(page, "p", `${summary.hand_over}. The solver answered.`);
for (const warning of summary.warnings ?? []) add(page, "p", warning, "warning");
addTable(page, ["group", "values", "measured peak", "RMS error", "peak error", "correlation", "verdict"],
  [{ ...summary, name: "overall" }, ...(data.group_count > 1 ? summary.groups : [])].map((group) => [
    group.name, group.values, quantity(group.measured_peak_T, "T"), percent(group.rms_error), percent(group.peak_error),
    group.correlation?.toFixed(4) ?? "undefined", group.passed ? "pass" : "fail"]));
add(page, "h2", "Model and measurement");
if (data.group_count > data.charts.length) {
  add(page, "p", `The ${data.charts.length} worst of ${data.group_count} groups. summary.json and comparison.csv have them all.`);
}
for (const chart of data.charts) addOverlay(page, chart);
addSettings(page);
