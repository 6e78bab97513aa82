#include "app/enriched_model.h"
#include "app/mesh_check.h"
#include "app/report/validation_report.h"
#include "core/alignment.h"
#include "core/error.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_groups_told = 12;

Json describe(const Agreement& agreement, std::size_t values) {
  return {{"passed", agreement.passed},
          {"rms_error", agreement.rms_error},
          {"peak_error", agreement.peak_error},
          {"correlation", agreement.correlation ? Json(*agreement.correlation) : Json()},
          {"measured_peak_T", agreement.measured_peak},
          {"values", values}};
}

void summarise(const Comparison& comparison, const ValidationSettings& settings, Json& summary) {
  summary["measured"] = comparison.measured.source;
  summary["field"] = comparison.measured.induced ? "induced" : "total";
  summary["tolerance"] = settings.tolerance;
  if (settings.peak_tolerance > 0) summary["peak_tolerance"] = settings.peak_tolerance;
  summary.update(describe(comparison.overall, comparison.model.size()));
  if (comparison.regime == Regime::transient) {
    summary["time_offset_s"] = comparison.time_offset;
    summary["time_offset_fitted"] = settings.fit_offset;
  }
  for (const Agreement& group : comparison.groups) {
    Json& entry = summary["groups"].emplace_back(Json{{"name", group.name}});
    entry.update(describe(group, group.rows.size()));
  }
  for (const std::string& warning : comparison.measured.warnings)
    summary["warnings"].push_back(warning);
}

void tell_of(const Agreement& agreement) {
  tell(fmt::format(
      "{}: RMS error {:.3g} %, peak error {:.3g} % of {:.4g} T, correlation {}: {}", agreement.name,
      100 * agreement.rms_error, 100 * agreement.peak_error, agreement.measured_peak,
      agreement.correlation ? fmt::format("{:.4f}", *agreement.correlation) : "undefined",
      agreement.passed ? "pass" : "FAIL"));
}

void tell_of(const Comparison& comparison, const ValidationSettings& settings) {
  for (const std::string& warning : comparison.measured.warnings) tell("warning: " + warning);
  if (settings.fit_offset && comparison.regime == Regime::transient)
    tell(fmt::format("the fitted time offset is {:.5g} s", comparison.time_offset));
  if (const std::size_t count = comparison.groups.size(); count > 1 && count <= most_groups_told) {
    for (const Agreement& group : comparison.groups) tell_of(group);
  }
  tell_of(comparison.overall);
}

/// Returns whether the model passes.
bool validate(Job& job, const Arguments& arguments) {
  const auto guard = job.make_guard(arguments.model);
  const Study& study = job.study();
  const ValidationSettings& settings = study.validation();
  const std::array<std::string, 1> results{"comparison.csv"};
  Observations observations = [&] {
    InputFiles files;
    const std::string_view text = files.text(arguments.measured);
    job.require_no_input(files, results[0]);
    return read_observations({arguments.measured, text}, study.base(), settings);
  }();
  require_overlap(observations, *study.base().problem, settings);
  const Case question = case_for(study, observations, guard && guard->keeps_its_times());
  job.open_output(results);

  const std::unique_ptr<FieldModel> solver = guard ? nullptr : job.make_solver();
  const Stopwatch watch;
  const auto solution = (guard ? *guard : *solver).solve(question);
  const std::vector<Site> sites =
      sites_at(question.probes->points, 0, question.problem->times().size());
  const Prediction prediction(question, solution->flux_density(sites), observations.induced);
  const Verdict verdict = guard ? guard->verdict() : Verdict{};
  note_answer(job, verdict);
  const double seconds = watch.seconds();
  if (!verdict.error_estimate) check_mesh(job, question, *solution, sites);

  const Comparison comparison = compare(std::move(observations), prediction, settings);
  tell_of(comparison, settings);
  summarise(comparison, settings, job.summary());
  job.summary()["seconds"]["answer"] = seconds;
  write_csv(comparison.table(), job.staged(""));
  write_validation_report(job.staged("report.html"), study, job.summary(), comparison);
  if (guard) stage_enriched_model(job, *guard, arguments.model);
  job.finish();
  return comparison.overall.passed;
}

std::string describe_failure(const Job& job) {
  const ValidationSettings& settings = job.study().validation();
  return fmt::format(
      "the model is outside the tolerance: an RMS error of {:g} %{} of the measured peak, in each "
      "group. See {}",
      100 * settings.tolerance,
      settings.peak_tolerance > 0
          ? fmt::format(" and a peak error of {:g} %", 100 * settings.peak_tolerance)
          : "",
      job.report_path().string());
}

}  // namespace

void validate_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  std::string complaint;
  job.in_one_team([&] {
    if (!validate(job, arguments)) complaint = describe_failure(job);
  });
  complaint = world.broadcast(complaint);
  if (!complaint.empty()) throw OutsideTolerance(complaint);
}

}  // namespace fluxloop
