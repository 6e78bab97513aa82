// What every report draws with, from the constant `data`. Users' text only ever becomes a text node.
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
function addMap(parent, title, { xs, ys, names = "xy", regions = [] }, values, top = largest(values)) {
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
  label(`${names[0]} (${unit})`, left + width / 2, above + height + 22, "center");
  label(brief(xs.at(-1) * factor), left + width, above + height + 22, "right");
  label(brief(ys.at(-1) * factor), left - 8, above + 12, "right");
  label(names[1], left - 8, above + height / 2, "right");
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

/** The components of B along `xs`: one field as lines, and another as dots. */
function addComparison(parent, className, title, xTitle, xs, lines, dots) {
  const [factor, unit] = prefixed(largest(lines), "T");
  const datasets = COMPONENTS.flatMap(([name, colour], axis) => {
    const points = (values) => series(xs, xs.map((_, i) => (values[3 * i + axis] ?? NaN) * factor));
    return [curve(name, points(lines), colour), { label: name, data: points(dots), backgroundColor: colour, borderWidth: 0, pointRadius: 2 }];
  });
  addChart(parent, className, title, datasets, xTitle, `B (${unit})`);
}

function addPage(introduction) {
  const page = add(document.body, "main");
  document.title = `fluxloop: ${data.source}`;
  add(page, "h1", document.title);
  add(page, "p", introduction);
  return page;
}

function addSettings(page) {
  const details = add(page, "details");
  add(details, "summary", "The resolved settings");
  add(details, "pre", data.study);
}
