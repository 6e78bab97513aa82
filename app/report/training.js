// The report of a training.

function addMaps(parent, model) {
  const { fem, model: predicted, regions, time } = model.section;
  add(parent, "h3", "Field map");
  add(parent, "p", `|B| on the plane z = ${brief(data.section[2][0])} m${time > 0 ? ` at ${quantity(time, "s")}` : ""}, ` +
    `for the worst held-out case: ${model.worst_case}.`);
  const maps = add(parent, "div", "", "maps");
  const plane = { xs: data.section[0], ys: data.section[1], regions };
  const top = largest(magnitudes(fem));
  // A surrogate has no value where it was not trained.
  const difference = fem.map((value, i) => (predicted[i] === null ? 0 : predicted[i] - value));
  addMap(maps, "Finite elements", plane, magnitudes(fem), top);
  addMap(maps, model.name, plane, magnitudes(predicted), top);
  addMap(maps, "Difference, on its own scale", plane, magnitudes(difference));
}

function addProfile(parent, model) {
  add(parent, "h3", "Probes");
  add(parent, "p", "The same case, in the probes' order. Lines are finite elements, and dots the surrogate.");
  const numbers = model.probes.map((_, i) => i + 1);
  addComparison(parent, "chart wide", "", "probe", numbers, model.probes.flatMap((probe) => probe.fem), model.probes.flatMap((probe) => probe.model));
}

function addHistories(parent, model) {
  add(parent, "h3", "Probe histories");
  const shown = model.probes.length < model.probe_count ? ` The first ${model.probes.length} of ${model.probe_count} probes.` : "";
  add(parent, "p", `The same case. Lines are finite elements, and dots the surrogate.${shown}`);
  const charts = add(parent, "div", "", "charts");
  const [timeFactor, timeUnit] = prefixed(model.times.at(-1), "s");
  const times = model.times.map((time) => time * timeFactor);
  const title = data.frequencies.length > 0 ? "real and imaginary part at each frequency, in turn" : `time (${timeUnit})`;
  for (const probe of model.probes) {
    addComparison(charts, "chart", probe.name, title, times, probe.fem, probe.model);
  }
}

function addLosses(parent, figures) {
  add(parent, "h3", "Loss curves");
  const losses = (errors) => series(figures.curve.steps, errors.map((error) => (error === null ? NaN : 100 * error)));
  addChart(parent, "chart wide", "", [curve("training cases", losses(figures.curve.training), "#0072b2"),
    curve("held-out cases", losses(figures.curve.held_out), "#d55e00")], "step", "relative L2 error of the output (%)", "logarithmic");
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
  if (figures.stopped) add(parent, "p", `Stopped early: ${figures.stopped}`, "warning");
  const tests = [["a random split", figures.random_split], ["held-out cases", figures.held_out]].filter(([, test]) => test);
  if (tests.length > 0) {
    addTable(parent, ["the output, on", "MSE", "MAPE", "R²", "mean error of B"], tests.map(([name, test]) =>
      [name, brief(test.mse ?? NaN), percent(test.mape_percent / 100), brief(test.r2 ?? NaN, 8), percent(test.mean_error_B_relative)]));
  }
  addMaps(parent, model);
  if (model.probes.length > 0) (model.times.length > 1 ? addHistories : addProfile)(parent, model);

  if (figures.curve) addLosses(parent, figures);
  if (figures.basis) add(parent, "p", `The basis has ${figures.basis.vectors} vectors, from ${figures.basis.lessons} of the cases.`);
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

const page = addPage(`${data.summary.cases} cases; ranks: ${data.summary.ranks}; fluxloop ${data.summary.version}. ` +
  "Every figure here is computed, and errors are against the finite-element solver.");
for (const model of data.models) addModel(page, model);
addTimings(page);
addSettings(page);
