// Draws the report from the constant `data`. Users' text only ever becomes a text node.
"use strict";

const COMPONENTS = [["Bx", "#0072b2"], ["By", "#009e73"], ["Bz", "#d55e00"]];
const SHADES = [[13, 8, 60], [84, 20, 125], [170, 50, 110], [235, 105, 60], [252, 190, 70], [252, 250, 190]];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function addTable(parent, header, rows) {
  const table = add(parent, "table");
  [header, ...rows].forEach((row, index) => {
    const line = add(table, "tr");
    for (const cell of row) add(line, index === 0 ? "th" : "td", cell);
  });
}

function brief(value, digits = 3) {
  const rounded = Number(value.toPrecision(digits));
  const plain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e5);
  return plain ? String(rounded) : rounded.toExponential().replace("+", "");
}

const percent = (share) => (share === null ? "undefined" : `${brief(100 * share)} %`);

/** The SI prefix that suits a value, as [factor, unit]. */
function prefixed(value, unit) {
  const power = value > 0 ? Math.min(0, Math.max(-3, Math.floor(Math.log10(value) / 3))) : 0;
  return [1000 ** -power, ["", "m", "µ", "n"][-power] + unit];
}

function quantity(value, unit) {
  const [factor, name] = prefixed(value, unit);
  return `${brief(value * factor)} ${name}`;
}

const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
const magnitudes = (vectors) =>
  Array.from({ length: vectors.length / 3 }, (_, i) => Math.hypot(...vectors.slice(3 * i, 3 * i + 3)));

function shade(share) {
  const position = Math.min(Math.max(share, 0), 0.9999) * (SHADES.length - 1);
  const [from, to] = SHADES.slice(Math.floor(position));
  return `rgb(${from.map((value, i) => value + (to[i] - value) * (position % 1))})`;
}

/** A map of values given as [x][y], with the regions' outlines and a colour bar. */
function addMap(parent, title, values, top, regions) {
  const [xs, ys] = data.section;
  const [left, above] = [90, 50];
  const cell = Math.min(820 / xs.length, 700 / ys.length);
  const [width, height] = [cell * xs.length, cell * ys.length];
  const canvas = Object.assign(add(parent, "canvas"), { width: 1100, height: above + height + 70 });
  canvas.setAttribute("aria-label", title);
  const pen = canvas.getContext("2d");
  const corner = (i, j) => [left + i * cell, above + height - (j + 1) * cell];
  const eachCell = (draw) => xs.forEach((_, i) => ys.forEach((__, j) => draw(i * ys.length + j, i, j)));
  eachCell((k, i, j) => {
    pen.fillStyle = shade(values[k] / (top || 1));
    pen.fillRect(...corner(i, j), cell + 1, cell + 1);
  });
  pen.fillStyle = "rgba(255, 255, 255, 0.8)";
  eachCell((k, i, j) => {
    if (i > 0 && regions[k] !== regions[k - ys.length]) pen.fillRect(...corner(i, j), 1.5, cell);
    if (j > 0 && regions[k] !== regions[k - 1]) pen.fillRect(...corner(i, j - 1), cell, 1.5);
  });
  for (let row = 0; row < height; row++) {
    pen.fillStyle = shade(1 - row / height);
    pen.fillRect(left + width + 20, above + row, 22, 2);
  }

  const label = (text, x, y, align) => Object.assign(pen, { textAlign: align }).fillText(text, x, y);
  Object.assign(pen, { fillStyle: "#1d2430", font: "24px system-ui, sans-serif", textBaseline: "middle" });
  const [factor, unit] = prefixed(largest([...xs, ...ys]), "m");
  label(title, left, 24, "left");
  label(quantity(top, "T"), left + width + 50, above + 12, "left");
  label("0", left + width + 50, above + height - 10, "left");
  label(brief(xs[0] * factor), left, above + height + 22, "left");
  label(`x (${unit})`, left + width / 2, above + height + 22, "center");
  label(brief(xs.at(-1) * factor), left + width, above + height + 22, "right");
  label(brief(ys.at(-1) * factor), left - 8, above + 12, "right");
  label("y", left - 8, above + height / 2, "right");
  label(brief(ys[0] * factor), left - 8, above + height - 10, "right");
}

function addChart(parent, className, title, datasets, xTitle, yTitle, yType = "linear") {
  const canvas = add(add(parent, "div", "", className), "canvas");
  const axis = (text, type) => ({
    type,
    title: { display: true, text },
    ticks: { callback: (value) => brief(value), maxTicksLimit: 7 },
  });
  return new Chart(canvas, {
    type: "scatter",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: { x: axis(xTitle, "linear"), y: axis(yTitle, yType) },
      plugins: {
        title: { display: title !== "", text: title, padding: 2 },
        legend: { labels: { boxWidth: 12, filter: (item, chart) => chart.datasets[item.datasetIndex].showLine } },
      },
    },
  });
}

const series = (xs, ys) => xs.map((x, i) => ({ x, y: ys[i] }));
const curve = (label, points, colour) =>
  ({ label, data: points, borderColor: colour, backgroundColor: colour, borderWidth: 1.5, showLine: true, pointRadius: 0 });

function addMaps(parent, model) {
  const { fem, model: predicted, regions, time } = model.section;
  add(parent, "h3", "Field map");
  add(parent, "p", `|B| on the plane z = ${brief(data.section[2][0])} m at ${quantity(time, "s")}, ` +
    `for the worst held-out case: ${model.worst_case}.`);
  const maps = add(parent, "div", "", "maps");
  const top = largest(magnitudes(fem));
  const difference = magnitudes(fem.map((value, i) => predicted[i] - value));
  addMap(maps, "Finite elements", magnitudes(fem), top, regions);
  addMap(maps, model.name, magnitudes(predicted), top, regions);
  addMap(maps, "Difference, on its own scale", difference, largest(difference), regions);
}

function addHistories(parent, model) {
  if (model.probes.length === 0) return;
  add(parent, "h3", "Probe histories");
  const shown = model.probes.length < model.probe_count ? ` The first ${model.probes.length} of ${model.probe_count} probes.` : "";
  add(parent, "p", `The same case. Lines are finite elements, and dots the surrogate.${shown}`);
  const charts = add(parent, "div", "", "charts");
  const [timeFactor, timeUnit] = prefixed(model.times.at(-1), "s");
  const times = model.times.map((time) => time * timeFactor);
  for (const probe of model.probes) {
    const [factor, unit] = prefixed(largest(probe.fem), "T");
    const datasets = COMPONENTS.flatMap(([name, colour], axis) => {
      const points = (values) => series(times, times.map((_, frame) => values[3 * frame + axis] * factor));
      return [curve(name, points(probe.fem), colour),
        { label: `${name}, surrogate`, data: points(probe.model), backgroundColor: colour, borderWidth: 0, pointRadius: 2 }];
    });
    addChart(charts, "chart", probe.name, datasets, `time (${timeUnit})`, `B (${unit})`);
  }
}

function addModel(parent, model) {
  const figures = data.summary.surrogates[model.name];
  add(parent, "h2", `Surrogate: ${model.name}`);
  add(parent, "p", `On the worst of ${figures.held_out_cases} held-out cases, the field error is ` +
    `${percent(figures.field_error)} and the probe error ${percent(figures.probe_error)}.`);
  if (!(figures.field_error <= data.tolerance)) {
    add(parent, "p", `That is above the tolerance of ${percent(data.tolerance)}, so the solver will ` +
      "answer in its place. Train for more steps, or sweep more cases.", "warning");
  }
  addMaps(parent, model);
  addHistories(parent, model);

  add(parent, "h3", "Loss curves");
  const losses = (errors) => series(model.curve.steps, errors.map((error) => (error === null ? NaN : 100 * error)));
  addChart(parent, "chart wide", "", [curve("training cases", losses(model.curve.training), "#0072b2"),
    curve("held-out cases", losses(model.curve.held_out), "#d55e00")], "step", "relative L2 error of B (%)", "logarithmic");

  add(parent, "h3", "Held-out errors");
  add(parent, "p", "The field error is the relative L2 error of B over a case's snapshots. The probe error is the " +
    `worst probe's largest error over its own peak. The worst ${model.cases.length} cases are listed.`);
  addTable(parent,
    ["case", ...data.parameters.map(({ key, unit }) => (unit ? `${key} (${unit})` : key)), "field error", "probe error"],
    model.cases.map((row) => [row.index, ...row.values.map((value) => brief(value, 6)), percent(row.field_error), percent(row.probe_error)]));
}

function addTimings(parent) {
  const { seconds = {}, surrogates } = data.summary;
  const rows = [
    ["sweep, with the training that runs beside it", seconds.sweep],
    ["finite elements, per case with its snapshots", seconds.solver_per_case],
    ...Object.entries(surrogates).flatMap(([name, figures]) => [
      [`${name}: training`, figures.training_seconds],
      [`${name}: one case at the probes`, figures.answer_seconds],
    ]),
  ];
  add(parent, "h2", "Timings");
  addTable(parent, ["what", "wall time"], rows.filter(([, time]) => time !== undefined).map(([what, time]) => [what, quantity(time, "s")]));
}

const page = add(document.body, "main");
document.title = `fluxloop: ${data.source}`;
add(page, "h1", document.title);
add(page, "p", `${data.summary.cases} cases; ranks: ${data.summary.ranks}; fluxloop ${data.summary.version}. ` +
  "Every figure here is computed, and errors are against the finite-element solver.");
for (const model of data.models) addModel(page, model);
addTimings(page);
const details = add(page, "details");
add(details, "summary", "The resolved study");
add(details, "pre", data.study);
