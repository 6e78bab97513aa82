#include <algorithm>

#include "app/report/signature_report.h"
#include "core/error.h"
#include "core/installation.h"
#include "core/text.h"
#include "parallel/packet.h"
#include "parameter_sweeps/fingerprint.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

/// Above this cross-validated error a fit is poor even for a noisy survey.
constexpr double poor_fit = 0.25;

std::vector<std::string> warnings_about(const ExtrapolationInput& input, const SignatureFit& fit,
                                        double error, bool has_error_bars) {
  const FitRequest& request = input.request;
  std::vector<std::string> warnings = input.warnings;
  const Box probes = bounding_box(request.measured.points);
  const double standoff = request.standoff();
  const auto untested = std::ranges::count_if(input.points, [&](const Point& point) {
    return !is_tested_at(fit, request.sources, standoff, probes, point);
  });
  if (untested > 0 && !has_error_bars) {
    warnings.push_back(fmt::format(
        "{} of the points lie {}, where the error can be far above the cross-validated one. "
        "The method bayesian gives error bars there.",
        untested,
        fit.has_sources() ? "nearer to the sources than any probe" : "outside the probes' extent"));
  }
  if (!(error < poor_fit)) {
    warnings.emplace_back(
        "the fit does not explain the given values well. Look at the residuals for outliers, and "
        "check the "
        "axes, the units and the sources' box.");
  }
  return warnings;
}

Products products_of(const ExtrapolationInput& input) {
  const FitRequest& request = input.request;
  const std::string fingerprint =
      fmt::format("the measurement = {:016x}\n",
                  digest(packed(request.measured.points, request.measured.flux)));
  const std::string settings = fmt::format(
      "the --set options = {:016x}\nthe sources' box = {}\nthe version of fluxloop = {}\n",
      digest(input.resolved), digest(packed(request.sources)), version());
  return {.fingerprint = fingerprint,
          .models = {{path_of_model(input.method), {fingerprint, settings}}}};
}

void write_results(Results& results, const ExtrapolationInput& input, const FitOutcome& outcome,
                   bool box_given) {
  const Measurement& measured = input.request.measured;
  const SignatureFit& fit = *outcome.fit;
  const FittedFields fields{fit.predict(measured.points), fit.predict(input.points),
                            fit.deviations(input.points)};
  if (!std::ranges::all_of(fields.predicted, [](double value) { return std::isfinite(value); })) {
    throw RunError("the fit by {} diverged. Try another method or other settings.", input.method);
  }
  write_csv(signature_table(input.points, fields.predicted, fields.deviations), results.staged(""));
  signature_tools().save(results.staged(path_of_model(input.method)), input.method, input.request,
                         outcome);

  const Box& box = input.request.sources;
  const double error = outcome.explained.error_of(outcome.cross_validated);
  const std::vector<std::string> warnings =
      warnings_about(input, fit, error, !fields.deviations.empty());
  results.summary().update(Json{
      {"method", input.method},
      {"probes", measured.points.size()},
      {"hull_box_m", {box.low[0], box.high[0], box.low[1], box.high[1], box.low[2], box.high[2]}},
      {"hull_box_given", box_given},
      {"fit_error", outcome.explained.error_of(fields.at_probes)},
      {"cross_validated_error", error},
      {"cross_validation", outcome.cross_validation},
      {"findings", outcome.findings},
      {"warnings", warnings}});
  write_signature_report(results.staged("report.html"), input, results.summary(), fields);
  if (!box_given) tell("the sources are estimated to lie within " + describe(box));
  tell(fmt::format("{}: cross-validated error {:.3g} % at {} probes, their noise included",
                   input.method, 100 * error, measured.points.size()));
  for (const std::string& warning : warnings) tell("warning: " + warning);
  results.commit(input.resolved);
}

}  // namespace

void extrapolate_command(const World& world, const Arguments& arguments) {
  Results results(world, arguments);
  std::optional<ExtrapolationInput> input;
  const SignatureFitter* fitter = nullptr;
  world.together([&] {
    input.emplace(arguments);
    fitter = &signature_fitter(input->method);
    if (world.rank() > 0) return;
    results.open(input->files, std::array<std::string, 1>{"signature.csv"});
    results.announce(products_of(*input));
  });
  Progress progress("search");
  input->request.spread = [&](std::size_t count, std::size_t size, const auto& work) {
    return world.spread(count, size, work);
  };
  input->request.report = [&](double share) {
    if (world.rank() == 0) progress.update(share);
  };
  // Every rank takes the same steps, apart from the work that is spread.
  FitOutcome outcome;
  world.together([&] { outcome = fitter->fit(input->request); });
  world.on_first_rank(
      [&] { write_results(results, *input, outcome, !arguments.hull_box.empty()); });
}

}  // namespace fluxloop
