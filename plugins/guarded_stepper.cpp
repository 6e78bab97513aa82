#include "plugins/guarded_stepper.h"

#include "core/progress.h"
#include "core/projected_stepper.h"

namespace fluxloop {

GuardedModel::GuardedStepper::GuardedStepper(GuardedModel& guard, Case job)
    : guard_(&guard),
      job_(std::move(job)),
      model_(guard.reduced_),
      reduced_(
          std::make_unique<ProjectedStepper>(*model_->stepping(job_), guard.study_->tolerance())) {}

GuardedModel::GuardedStepper::~GuardedStepper() = default;

Stepper& GuardedModel::GuardedStepper::active() const {
  return solver_ ? *solver_ : *reduced_;
}

bool GuardedModel::GuardedStepper::try_step(double duration, const Drive& drive) {
  const auto fault = reduced_->try_step(duration, drive);
  if (fault == ProjectedStepper::Fault::mesh) throw Unresolved("{}", reduced_->explain(fault));
  guard_->tally_.answers += fault == ProjectedStepper::Fault::none ? 1 : 0;
  return fault == ProjectedStepper::Fault::none;
}

void GuardedModel::GuardedStepper::catch_up() {
  if (model_ == guard_->reduced_) return;
  guard_->tally_.worst_estimate =
      std::max(guard_->tally_.worst_estimate, reduced_->error_estimate());
  auto next = std::make_unique<ProjectedStepper>(*guard_->reduced_->stepping(job_),
                                                 guard_->study_->tolerance());
  next->restore(reduced_->save());
  model_ = guard_->reduced_;
  reduced_ = std::move(next);
}

void GuardedModel::GuardedStepper::check_solver() const {
  if (solver_ &&
      solver_->error_estimate() > std::max(guard_->study_->tolerance(), least_mesh_fault)) {
    throw Unresolved(
        "after the solver took over, the current changed faster than the model's mesh can follow");
  }
}

void GuardedModel::GuardedStepper::step(double duration, const Drive& drive) {
  if (!solver_) catch_up();
  if (!solver_ && try_step(duration, drive)) return;
  const Stopwatch watch;
  if (!solver_) {
    guard_->note_hand_over(reduced_->explain(ProjectedStepper::Fault::basis));
    guard_->learn(job_, reduced_.get());
    catch_up();
    if (!try_step(duration, drive)) {
      guard_->note_hand_over(reduced_->explain(ProjectedStepper::Fault::basis) +
                             ", even after a lesson, so the solver keeps the run");
      solver_ = guard_->teacher(job_).take_over(*model_, job_, *reduced_);
    }
  }
  if (solver_) solver_->step(duration, drive);
  guard_->tally_.solver_seconds += watch.seconds();
  check_solver();
}

void GuardedModel::GuardedStepper::conclude() {
  active().conclude();
  check_solver();
  guard_->tally_.worst_estimate =
      std::max({guard_->tally_.worst_estimate, reduced_->error_estimate(), error_estimate()});
}

std::vector<double> GuardedModel::GuardedStepper::save() const {
  std::vector<double> state = active().save();
  state.push_back(solver_ ? 1 : 0);
  return state;
}

void GuardedModel::GuardedStepper::restore(std::span<const double> state) {
  const auto own = state.first(state.empty() ? 0 : state.size() - 1);
  if (state.empty() || state.back() != 1) {
    catch_up();
    reduced_->restore(own);
    solver_.reset();
    return;
  }
  if (solver_) return solver_->restore(own);
  guard_->note_hand_over("the state is the solver's");
  auto solver = guard_->solver_for(job_, model_->finest_scale()).start(job_);
  solver->restore(own);
  solver_ = std::move(solver);
}

}  // namespace fluxloop
