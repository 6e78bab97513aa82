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
    : Results(world, arguments), world_(&world), arguments_(&arguments), leaders_(world) {
  world.on_first_rank(
      [&] { study_ = std::make_unique<Study>(arguments.study, arguments.overrides); });
}

// Ranks that are left over join the last team, since a smaller one might lack the memory.
void Job::in_teams(int size, const std::function<void()>& work) {
  const int last = std::max(1, world_->size() / size) - 1;
  const World members = world_->split(std::min(world_->rank() / size, last));
  leaders_ = world_->split(members.rank() == 0 ? 0 : 1);
  team_share_here_ = static_cast<double>(members.ranks_on_this_machine()) / members.size();
  world_->together([&] {
    Team team(members, {make_servant});
    if (members.rank() > 0) return team.serve();
    const auto forget = [](Team** pointer) { *pointer = nullptr; };
    const std::unique_ptr<Team*, decltype(forget)> loan(&(team_ = &team));
    work();
  });
}

void Job::in_one_team(const std::function<void()>& work) {
  in_teams(world_->size(), work);
}

void Job::in_sweep_teams(const std::function<void(const World&)>& work) {
  int size = 0;
  world_->on_first_rank([&] { size = study_->design().ranks_per_case(); });
  size = std::stoi(world_->broadcast(std::to_string(size)));
  const int ranks_here = world_->ranks_on_this_machine();
  if (world_->rank() > 0) termination_.emplace("", std::vector<fs::path>());
  in_teams(size, [&] {
    open_for_sweep(ranks_here);
    work(leaders_);
  });
}

double Job::bytes_elsewhere() const {
  return (1 - team_share_here_) * shared_bytes_of(*study_);
}

std::unique_ptr<FieldModel> Job::make_solver() const {
  auto solver = fluxloop::make_solver(*study_, bytes_elsewhere());
  auto* distributed = dynamic_cast<DistributedSolver*>(solver.get());
  if (distributed != nullptr && team_ != nullptr) distributed->share_with(*team_);
  return solver;
}

void Job::open_output(std::span<const std::string> names) {
  open(study_->files(), names);
  for (const std::string& warning : study_->base().problem->warnings()) warn(warning);
}

void Job::open_for_sweep(int ranks_here) {
  const int leaders_here = leaders_.ranks_on_this_machine();
  const int team_size = team_->members().size();
  leaders_.together([&] {
    if (!study_) study_ = std::make_unique<Study>(arguments_->study, arguments_->overrides);
    require_memory(*study_, bytes_elsewhere());
    require_memory_for_ranks(*study_, leaders_here, static_cast<double>(ranks_here) / team_size);
  });
  leaders_.on_first_rank([&] {
    open_output(std::array<std::string, 1>{failures_name});
    for (const std::string& warning : study_->design().warnings()) warn(warning);
    if (team_size > 1 && shared_bytes_of(*study_) == 0) warn(idle_ranks_warning);
    termination_.emplace(
        fmt::format("\nstopped by SIGTERM. {}\n", carry_on),
        std::vector{staged(dataset_name), staged(""), OutputFolder::lock_file(final_path(""))});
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
  store_ = std::make_unique<CaseStore>(leaders_, *study_, final_path(""));
  leaders_.on_first_rank([&] {
    require_room();
    if (const std::size_t finished = cases - store_->count_missing(); finished > 0)
      tell(fmt::format("{} of {} cases are finished already", finished, cases));
  });
  SweepOutcome outcome;
  try {
    outcome = fluxloop::sweep(
        leaders_, *store_, [&] { return make_solver(); }, sink, staged(dataset_name));
  } catch (const RunError& error) {
    throw RunError("{} {}", error.what(), carry_on);
  }
  leaders_.on_first_rank([&] {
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
  if (store_) store_->keep_dropped_cases();
  commit(study_->resolved());
  if (!store_) return;
  store_->discard_journals();
  if (store_->matches(final_path(partial_name))) {
    fs::remove(final_path(failures_name));
    fs::remove(final_path(partial_name));
  } else if (fs::exists(final_path(partial_name))) {
    tell(fmt::format("{} and {} there are of an earlier study, and are left as they are",
                     failures_name, partial_name));
  }
}

}  // namespace fluxloop
