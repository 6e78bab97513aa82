// The report of a loop.

const PALETTE = ["#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9"];
const unitOf = (name) => name.match(/_([^_]+(_per_[^_]+)?)$/)?.[1].replace("_per_", "/") ?? "";
const figure = (value) => (value === null ? "unbounded" : brief(value, 5));

/** A chart for each unit, with every column that has it. */
function addGroup(parent, { title, columns: { time_s: times, ...columns } }) {
  const [factor, timeUnit] = prefixed(largest(times), "s");
  const names = Object.keys(columns);
  for (const unit of new Set(names.map(unitOf))) {
    const curves = names.filter((name) => unitOf(name) === unit)
      .map((name, i) => curve(name, series(times.map((time) => time * factor), columns[name]), PALETTE[i % PALETTE.length]));
    addChart(parent, "chart", title, curves, `time (${timeUnit})`, unit);
  }
}

function addResultTable(parent, { name, groups, group_count: count }) {
  if (groups.length === 0) return;
  add(parent, "h2", `${name}.csv`);
  if (count > groups.length) add(parent, "p", `The first ${groups.length} of ${count}.`);
  if ("time_s" in groups[0].columns) {
    const charts = add(parent, "div", "", "charts");
    for (const group of groups) addGroup(charts, group);
    return;
  }
  addTable(parent, ["", ...Object.keys(groups[0].columns)], groups.flatMap(({ title, columns }) => {
    const lists = Object.values(columns);
    return (lists[0] ?? []).slice(0, 50).map((_, row) => [title, ...lists.map((values) => figure(values[row]))]);
  }));
}

const { summary } = data;
const page = addPage(summary.answered_by === "fem" ? "Computed by the finite-element solver."
  : `Computed by the surrogate ${summary.answered_by}, which expects a relative error of up to ${percent(summary.error_estimate)}.`);
for (const warning of summary.warnings) add(page, "p", warning, "warning");
addTable(page, ["what", "value"], [
  ...Object.entries(summary.results ?? {}).map(([name, value]) => [name, figure(value)]),
  ["the loop's wall time", quantity(summary.seconds.loop, "s")],
]);
if (summary.hand_overs > 0) {
  add(page, "h2", `Hand-overs to the solver: ${summary.hand_overs}`);
  for (const reason of summary.hand_over_reasons) add(page, "p", reason);
}
for (const table of data.tables) addResultTable(page, table);
addSettings(page);
