#include "app/sweep_job.h"

#include "app/needs.h"
#include "core/error.h"
#include "core/table.h"
#include "parallel/broadcast.h"
#include "parameter_sweeps/fingerprint.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

constexpr const char* partial_name = "dataset.partial.h5";
constexpr const char* failures_name = "failures.csv";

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

void SweepJob::in_sweep_teams(bool trains, const std::function<void(const World&)>& work) {
  const bool is_first = world().rank() == 0;
  const int size = of_first_rank(world(), is_first ? study().design().ranks_per_case() : 0);
  const double ranks_here = world().ranks_on_this_machine();
  if (!is_first) heed_sigterm(trains);
  in_teams(size, [&](const World& leaders, const Team& team) {
    const int leaders_here = leaders.ranks_on_this_machine();
    const int team_size = team.members().size();
    leaders.together([&] {
      if (!is_first) read_study();
      require_memory(study(), bytes_elsewhere());
      require_memory_for_ranks(study(), leaders_here, ranks_here / team_size);
    });
    leaders.on_first_rank([&] {
      open_output(std::array<std::string, 1>{failures_name});
      for (const std::string& warning : study().design().warnings()) warn(warning);
      if (team_size > 1 && shared_bytes_of(study()) == 0) warn(idle_ranks_warning);
      heed_sigterm(trains);
    });
    work(leaders);
  });
}

void SweepJob::require_room() const {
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

void SweepJob::sweep(const World& leaders, const SnapshotSink& sink,
                     std::map<std::string, Provenance> models) {
  const Stopwatch watch;
  const std::size_t cases = study().design().size();
  leaders.on_first_rank([&] {
    announce({fingerprint(study(), Recorder(study())), &study(), std::move(models)});
  });
  store_ = std::make_unique<CaseStore>(leaders, study(), final_path(""), overwrites());
  leaders.on_first_rank([&] {
    require_room();
    if (const std::size_t finished = cases - store_->count_missing(); finished > 0)
      tell(fmt::format("{} of {} cases are finished already", finished, cases));
  });
  SweepOutcome outcome;
  try {
    outcome = fluxloop::sweep(
        leaders, *store_, [&] { return make_solver(); }, sink, staged(dataset_name));
  } catch (const RunError& error) {
    throw RunError("{} {}", error.what(), carry_on);
  }
  leaders.on_first_rank([&] {
    if (!outcome.failures.empty()) report_failures(outcome.failures);
  });
  summary()["cases"] = cases;
  summary()["cases_reused"] = cases - outcome.solved;
  summary()["unknowns"] = std::lround(study().survey().footprint.unknowns);
  summary()["seconds"]["sweep"] = watch.seconds();
  if (outcome.solved > 0)
    summary()["seconds"]["solver_per_case"] = outcome.solving / static_cast<double>(outcome.solved);
}

fs::path SweepJob::keep_dataset_as(const std::string& name) const {
  if (!store_->covers(final_path(name))) {
    std::set names{name};
    if (name == partial_name && fs::exists(final_path(name))) names.insert(failures_name);
    set_aside(final_path(""), names);
  }
  fs::rename(staged(dataset_name), final_path(name));
  return final_path(name);
}

// A sweep that is not whole replaces no earlier result.
void SweepJob::report_failures(const Failures& failures) const {
  write_csv(failure_table(study(), failures), staged(""));
  const fs::path partial = keep_dataset_as(partial_name);
  fs::rename(staged(failures_name), final_path(failures_name));
  throw RunError(
      "{} of {} cases failed, and {} says why. The same command tries only those again. The "
      "others are in {}, which \"fluxloop train\" can use.",
      failures.size(), study().design().size(), final_path(failures_name).string(),
      partial.string());
}

void SweepJob::finish_sweep() {
  store_->keep_dropped_cases();
  finish();
  store_->discard_journals();
  if (store_->covers(final_path(partial_name))) {
    fs::remove(final_path(failures_name));
    fs::remove(final_path(partial_name));
  } else if (fs::exists(final_path(partial_name))) {
    tell(fmt::format("{} and {} there are of another study or design, and are left as they are",
                     failures_name, partial_name));
  }
}

}  // namespace fluxloop
