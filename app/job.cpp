#include "app/job.h"

#include "app/needs.h"
#include "core/error.h"
#include "core/text.h"
#include "parameter_sweeps/dataset.h"
#include "plugins/modules.h"

namespace fluxloop {

Job::Job(const World& world, const Arguments& arguments)
    : Results(world, arguments), world_(&world), arguments_(&arguments) {
  world.on_first_rank([&] { read_study(); });
}

void Job::read_study() {
  study_ = std::make_unique<Study>(arguments_->study, arguments_->overrides);
}

// Ranks that are left over join the last team, since a smaller one might lack the memory.
void Job::in_teams(int size, const std::function<void(const World&, const Team&)>& work) {
  const int last = std::max(1, world_->size() / size) - 1;
  const World members = world_->split(std::min(world_->rank() / size, last));
  const World leaders = world_->split(members.rank() == 0 ? 0 : 1);
  team_share_here_ = static_cast<double>(members.ranks_on_this_machine()) / members.size();
  world_->together([&] {
    Team team(members, load_physics);
    if (members.rank() > 0) return team.serve();
    const auto forget = [](Team** pointer) { *pointer = nullptr; };
    const std::unique_ptr<Team*, decltype(forget)> loan(&(team_ = &team));
    work(leaders, team);
  });
}

void Job::in_one_team(const std::function<void()>& work) {
  in_teams(world_->size(), [&](const World& /*leaders*/, const Team& /*team*/) {
    if (world_->size() > 1 && shared_bytes_of(*study_) == 0) tell(idle_ranks_warning);
    work();
  });
}

double Job::bytes_elsewhere() const {
  return (1 - team_share_here_) * shared_bytes_of(*study_);
}

std::unique_ptr<FieldModel> Job::shared(std::unique_ptr<FieldModel> solver) const {
  auto* distributed = dynamic_cast<DistributedSolver*>(solver.get());
  if (distributed != nullptr && team_ != nullptr && team_->members().size() > 1)
    distributed->share_with(*team_);
  return solver;
}

std::unique_ptr<FieldModel> Job::make_solver() const {
  return shared(fluxloop::make_solver(*study_, bytes_elsewhere()));
}

void Job::adopt_former_defaults(const StoredStudy& stored, const std::filesystem::path& source) {
  Node document = load_document(arguments_->study);
  for (const std::string& assignment : arguments_->overrides) apply_override(document, assignment);
  const std::vector<std::string> former = stored.former_defaults(study_->base(), document);
  if (former.empty()) return;
  for (const std::string& assignment : former) apply_override(document, assignment);
  try {
    replace_study(Study(std::move(document), study_->files()));
  } catch (const InputError&) {
    return;  // The study does not fit those, so the file is of another device in any case.
  }
  warn(fmt::format("{} was made when the defaults were {}, and so this job has them too",
                   source.string(), join(former)));
}

ModelFile Job::open_model(const std::filesystem::path& path) {
  ModelFile file(path);
  if (StoredStudy::revision_of(file.file) == 1 && !file.scope.is_measured())
    adopt_former_defaults(StoredStudy(file.file), path);
  return file;
}

std::unique_ptr<GuardedModel> Job::make_guard(const std::filesystem::path& model) {
  if (model.empty()) return nullptr;
  ModelFile file = open_model(model);
  auto guard = std::make_unique<GuardedModel>(*study_, std::move(file));
  guard->take_solvers_from([this](const Case& job, double finest_scale, bool enriches) {
    if (enriches) return fluxloop::make_solver(study_->source(), job, finest_scale);
    return shared(fluxloop::make_solver(study_->source(), job, finest_scale, bytes_elsewhere()));
  });
  return guard;
}

void Job::open_output(std::span<const std::string> names) {
  open(study_->files(), names);
  for (const std::string& warning : study_->base().problem->warnings()) warn(warning);
}

void Job::heed_sigterm(bool trains) {
  if (world_->rank() > 0) {
    termination_.emplace(trains);
    return;
  }
  std::vector leftovers{staged(dataset_name)};
  for (const SurrogateSettings& surrogate : study_->surrogates())
    leftovers.push_back(staged(path_of_model(surrogate.name)));
  leftovers.insert(leftovers.end(),
                   {staged("models"), staged(""), OutputFolder::lock_file(final_path(""))});
  termination_.emplace(fmt::format("\nstopped by SIGTERM. {}\n", carry_on), std::move(leftovers));
}

void Job::finish() {
  commit(study_->resolved());
}

}  // namespace fluxloop
