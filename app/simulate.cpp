#include "app/enriched_model.h"
#include "app/report/loop_report.h"
#include "core/error.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

LoopResult run_guarded(Job& job, GuardedModel& guard) {
  const Study& study = job.study();
  std::optional<LoopResult> result;
  try {
    result = study.loop()->run(study, guard);
  } catch (const Unresolved& error) {
    result = study.loop()->run(
        study,
        guard.hand_over(study.base(), fmt::format("{}, so the solver runs the loop from its start",
                                                  error.what())));
    guard.forget_answers();
  }
  const Tally& tally = guard.tally();
  Json& summary = job.summary();
  if (tally.answers > 0) {
    summary["answered_by"] = guard.name();
    summary["error_estimate"] = tally.worst_estimate;
    summary["seconds"]["solver"] = tally.solver_seconds;
    tell(fmt::format("{} answered, and expects a relative error of up to {:.2g}", guard.name(),
                     tally.worst_estimate));
  }
  summary["hand_overs"] = tally.hand_overs;
  if (tally.hand_overs > 0) {
    summary["hand_over"] = tally.reasons.front();
    summary["hand_over_reasons"] = tally.reasons;
    tell(fmt::format("hand-overs to the solver: {}. The first: {}.", tally.hand_overs,
                     tally.reasons.front()));
  }
  return std::move(*result);
}

void simulate(Job& job, const std::filesystem::path& model_path) {
  const Study& study = job.study();
  if (study.loop() == nullptr) {
    throw InputError(
        "{}: loop: there is none to simulate. Add one; \"fluxloop example circuit\" shows how.",
        study.source());
  }
  job.summary()["warnings"] = Json::array();
  const auto guard = job.make_guard(model_path);
  job.open_output(std::array<std::string, 1>{"loop.csv"});
  const std::unique_ptr<FieldModel> solver = guard ? nullptr : make_solver(study);

  job.summary()["answered_by"] = "fem";
  const Stopwatch watch;
  const LoopResult result = guard ? run_guarded(job, *guard) : study.loop()->run(study, *solver);
  job.summary()["seconds"]["loop"] = watch.seconds();
  for (const auto& [name, value] : result.figures) job.summary()["results"][name] = value;
  for (const std::string& warning : result.warnings) job.warn(warning);
  for (const Table& table : result.tables) {
    job.require_no_input(study.files(), table.name + ".csv");
    write_csv(table, job.staged(""));
  }
  write_loop_report(job.staged("report.html"), study, job.summary(), result.tables);
  if (guard) stage_enriched_model(job, *guard, model_path);
  job.finish();
}

}  // namespace

void simulate_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  world.on_first_rank([&] { simulate(job, arguments.model); });
}

}  // namespace fluxloop
