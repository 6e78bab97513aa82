#pragma once

#include "core/forwarding_stepper.h"
#include "plugins/guarded_model.h"

namespace fluxloop {

/// Steps a reduced model. Before a step that it would get wrong, the solver goes on from its state
/// and enlarges its basis by what it finds. If that is not enough, the solver keeps the run.
class GuardedModel::GuardedStepper final : public ForwardingStepper {
 public:
  GuardedStepper(GuardedModel& guard, Case job);
  ~GuardedStepper() override;
  GuardedStepper(const GuardedStepper&) = delete;
  GuardedStepper& operator=(const GuardedStepper&) = delete;

  void step(double duration, const Drive& drive) override;
  void conclude() override;
  [[nodiscard]] std::vector<double> save() const override;
  void restore(std::span<const double> state) override;

 private:
  [[nodiscard]] Stepper& active() const override;
  /// Whether the reduced model has taken the step.
  [[nodiscard]] bool try_step(double duration, const Drive& drive);
  /// Moves on to the guard's model, which has all that this one's has and perhaps more.
  void catch_up();
  void check_solver() const;

  GuardedModel* guard_;
  Case job_;
  std::shared_ptr<const ReducedModel> model_;
  std::unique_ptr<ProjectedStepper> reduced_;
  std::unique_ptr<Stepper> solver_;
};

}  // namespace fluxloop
