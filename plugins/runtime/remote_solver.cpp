#include "plugins/runtime/remote_solver.h"

#include <dlfcn.h>

#include "core/projected_stepper.h"
#include "plugins/modules.h"
#include "plugins/runtime/remote_stepper.h"

namespace fluxloop::runtime {

using Object = SolverProcess::Object;

class RemoteStudy {
 public:
  explicit RemoteStudy(const Study& study) : packet_{study.source(), study.resolved()} {
    for (const auto& [path, bytes] : study.files().contents()) {
      packet_.paths.push_back(path);
      packet_.contents.push_back(bytes);
    }
    // These may come from plugins that the host has loaded itself.
    add_library_of(study.base().problem.get());
    add_library_of(study.loop());
  }

  /// Sends the study unless the process has it.
  [[nodiscard]] ObjectId id_in(SolverProcess& process) {
    if (!sent_) sent_ = process.make({}, packed(Request::read_study, packet_));
    return sent_.id();
  }

 private:
  void add_library_of(const auto* object) {
    if (Dl_info library{}; object != nullptr && dladdr(&typeid(*object), &library) != 0)
      packet_.libraries.emplace_back(library.dli_fname);
  }

  StudyPacket packet_;
  Object sent_;
};

namespace {

/// The deleter of a remote case's problem. So a case knows its study for as long as it lives, which
/// for a stepper's case may be long after the settings have changed.
struct Origin {
  void operator()(const Problem* /*same*/) { *this = {}; }

  std::shared_ptr<const Problem> problem;
  std::shared_ptr<RemoteStudy> study;
};

CasePacket packet_of(const Case& job, SolverProcess& process) {
  const Origin* origin = std::get_deleter<Origin>(job.problem);
  if (origin == nullptr) throw RunError("the solver was given a case of no study.");
  CasePacket packet{.study = origin->study->id_in(process), .probes = job.probes->points};
  for (const Setting& setting : job.settings) {
    if (!setting.number) continue;
    packet.keys.push_back(setting.key);
    packet.values.push_back(*setting.number);
  }
  return packet;
}

ReducedPacket packet_of(const ReducedModel* model, const ProjectedStepper* stepper) {
  return {model != nullptr ? image_of(*model) : "",
          stepper != nullptr ? stepper->save() : std::vector<double>()};
}

class RemoteSolution final : public Solution {
 public:
  RemoteSolution(SolverProcess& process, Object solution)
      : process_(&process), solution_(std::move(solution)) {}

  [[nodiscard]] std::vector<double> flux_density(std::span<const Site> sites) const override {
    return ask<std::vector<double>>(Request::flux_density, sites);
  }
  [[nodiscard]] std::vector<double> further_fields(std::span<const Site> sites) const override {
    return ask<std::vector<double>>(Request::further_fields, sites);
  }
  [[nodiscard]] std::vector<std::vector<double>> totals() const override {
    return ask<std::vector<std::vector<double>>>(Request::totals);
  }
  [[nodiscard]] std::vector<double> impulse() const override {
    return ask<std::vector<double>>(Request::impulse);
  }

 private:
  template <typename Result>
  [[nodiscard]] Result ask(const auto&... request) const {
    if (!solution_) throw RunError("the solution has gone with the solver's process. Solve again.");
    return unpacked<Result>(process_->ask(solution_, packed(request...)));
  }

  SolverProcess* process_;
  Object solution_;
};

/// If its process has gone, it makes its solver again in the next.
class RemoteSolver : public FieldModel {
 public:
  RemoteSolver(SolverProcess& process, const Case& job, double finest_scale)
      : process_(&process), finest_scale_(finest_scale) {
    prepare(job);
  }

  std::unique_ptr<Solution> solve(const Case& job) override {
    return std::make_unique<RemoteSolution>(*process_, make(Request::solve, job));
  }

  std::unique_ptr<Stepper> start(const Case& job) override {
    return stepper_of(make(Request::start, job), job);
  }

  [[nodiscard]] bool projects() const {
    return unpacked<bool>(process_->ask(solver_, packed(Request::projects)));
  }

 protected:
  /// Sees to it that the process has the case's study, and the solver.
  CasePacket prepare(const Case& job) {
    CasePacket packet = packet_of(job, *process_);
    if (!solver_) solver_ = process_->make({}, packed(Request::make_solver, packet, finest_scale_));
    return packet;
  }

  [[nodiscard]] std::string ask(Request request, const Case& job, const auto&... arguments) {
    const CasePacket packet = prepare(job);
    return process_->ask(solver_, packed(request, packet, arguments...));
  }

  [[nodiscard]] Object make(Request request, const Case& job, const auto&... arguments) {
    const CasePacket packet = prepare(job);
    return process_->make(solver_, packed(request, packet, arguments...));
  }

  [[nodiscard]] std::unique_ptr<Stepper> stepper_of(Object stepper, const Case& job) const {
    if (!stepper) return nullptr;
    return std::make_unique<RemoteStepper>(
        *process_, std::move(stepper), [process = process_, job, scale = finest_scale_] {
          return RemoteSolver(*process, job, scale).make(Request::start, job);
        });
  }

 private:
  SolverProcess* process_;
  double finest_scale_;
  Object solver_;
};

class RemoteProjector final : public RemoteSolver, public Projector {
 public:
  explicit RemoteProjector(const RemoteSolver& solver) : RemoteSolver(solver) {}

  std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil, const Case& job,
                                      const ProjectedStepper* from) override {
    return load_reduced(job.physics, content_of(ask(Request::teach, job, packet_of(pupil, from))));
  }

  std::unique_ptr<Stepper> take_over(const ReducedModel& pupil, const Case& job,
                                     const ProjectedStepper& from) override {
    return stepper_of(make(Request::take_over, job, packet_of(&pupil, &from)), job);
  }
};

}  // namespace

std::shared_ptr<RemoteStudy> remote_copy(const Study& study) {
  return std::make_shared<RemoteStudy>(study);
}

Case remote_case(Case job, std::shared_ptr<RemoteStudy> study) {
  job.problem = {job.problem.get(), Origin{job.problem, std::move(study)}};
  return job;
}

std::unique_ptr<FieldModel> make_remote_solver(SolverProcess& process, const Case& job,
                                               double finest_scale) {
  auto solver = std::make_unique<RemoteSolver>(process, job, finest_scale);
  if (solver->projects()) return std::make_unique<RemoteProjector>(*solver);
  return solver;
}

}  // namespace fluxloop::runtime
