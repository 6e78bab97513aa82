#include "app/job.h"

#include "app/needs.h"
#include "core/error.h"
#include "core/table.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

constexpr const char* partial_name = "dataset.partial.h5";
constexpr const char* failures_name = "failures.csv";
constexpr const char* carry_on = "The finished cases are kept, and the same command carries on.";

Table failure_table(const Study& study, const Failures& failures) {
  Table table{fs::path(failures_name).stem(), {{"case"}}};
  for (const Parameter& parameter : study.design().parameters())
    table.columns.push_back({parameter.key});
  table.columns.push_back({"reason"});
  for (const auto& [index, reason] : failures) {
    table.columns.front().numbers.push_back(static_cast<double>(index));
    const std::vector<double>& values = study.survey().values[index];
    for (std::size_t i = 0; i < values.size(); ++i)
      table.columns[i + 1].numbers.push_back(values[i]);
    table.columns.back().texts.push_back(reason);
  }
  return table;
}

}  // namespace

Job::Job(const World& world, const Arguments& arguments)
    : Results(world, arguments), world_(&world) {
  world.together([&] { study_ = std::make_unique<Study>(arguments.study, arguments.overrides); });
}

void Job::open_output(std::span<const std::string> names) {
  open(study_->files(), names);
  for (const std::string& warning : study_->base().problem->warnings()) warn(warning);
}

void Job::open_for_sweep() {
  const int neighbours = world_->ranks_on_this_machine();
  world_->together([&] {
    require_memory(*study_);
    require_memory_for_ranks(*study_, neighbours);
  });
  world_->together([&] {
    std::string message;
    std::vector<fs::path> leftovers;
    if (world_->rank() == 0) {
      open_output(std::array<std::string, 1>{failures_name});
      message = fmt::format("\nstopped by SIGTERM. {}\n", carry_on);
      leftovers = {staged(dataset_name), staged(""), OutputFolder::lock_file(final_path(""))};
    }
    termination_.emplace(std::move(message), std::move(leftovers));
  });
}

void Job::require_room() const {
  const Recorder& recorder = store_->recorder();
  const double need = recorder.dataset_bytes() +
                      recorder.stored_bytes() * static_cast<double>(store_->count_missing());
  const auto room = static_cast<double>(fs::space(final_path("")).available);
  if (need <= room) return;
  throw InputError(
      "--out {}: the sweep needs {:.3g} GB there, and {:.3g} GB are free. Make room, "
      "or lower dataset.points.",
      final_path("").parent_path().string(), need / 1e9, room / 1e9);
}

void Job::sweep(const SnapshotSink& sink) {
  const Stopwatch watch;
  const std::size_t cases = study_->design().size();
  store_ = std::make_unique<CaseStore>(*world_, *study_, final_path(""));
  world_->on_first_rank([&] {
    require_room();
    if (const std::size_t finished = cases - store_->count_missing(); finished > 0)
      tell(fmt::format("{} of {} cases are finished already", finished, cases));
  });
  SweepOutcome outcome;
  try {
    outcome = fluxloop::sweep(
        *world_, *store_, [&] { return make_solver(*study_); }, sink, staged(dataset_name));
  } catch (const RunError& error) {
    throw RunError("{} {}", error.what(), carry_on);
  }
  world_->on_first_rank([&] {
    if (!outcome.failures.empty()) report_failures(outcome.failures);
  });
  summary()["cases"] = cases;
  summary()["cases_reused"] = cases - outcome.solved;
  summary()["unknowns"] = std::lround(study_->survey().footprint.unknowns);
  summary()["seconds"]["sweep"] = watch.seconds();
  if (outcome.solved > 0)
    summary()["seconds"]["solver_per_case"] = outcome.solving / static_cast<double>(outcome.solved);
}

// A sweep that is not whole replaces no earlier result.
void Job::report_failures(const Failures& failures) const {
  write_csv(failure_table(*study_, failures), staged(""));
  fs::rename(staged(dataset_name), final_path(partial_name));
  fs::rename(staged(failures_name), final_path(failures_name));
  throw RunError(
      "{} of {} cases failed, and {} says why. The same command tries only those again. The "
      "others are in {}, which \"fluxloop train\" can use.",
      failures.size(), study_->design().size(), final_path(failures_name).string(),
      final_path(partial_name).string());
}

void Job::finish() {
  commit(study_->resolved());
  if (!store_) return;
  store_->discard_journals();
  if (store_->matches(final_path(partial_name))) {
    fs::remove(final_path(failures_name));
    fs::remove(final_path(partial_name));
  }
}

}  // namespace fluxloop
