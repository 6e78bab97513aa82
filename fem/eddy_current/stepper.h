#pragma once

#include "core/forwarding_stepper.h"
#include "core/study.h"
#include "fem/eddy_current/device.h"
#include "fem/eddy_current/reduced_basis.h"

namespace fluxloop::eddy_current {

/// The solver, step by step. For each set of ratios of the conductivities it builds afresh the
/// Krylov spaces of the current and of the state, in which the steps are exact.
class SolverStepper final : public ForwardingStepper {
 public:
  /// From rest.
  SolverStepper(std::shared_ptr<Device> device, double finest_scale, Case job);
  /// From where a stepper in another basis of the same mesh has got to.
  SolverStepper(std::shared_ptr<Device> device, Case job, const ReducedBasis& basis,
                const ProjectedStepper& from);

  void step(double duration, const Drive& drive) override;
  [[nodiscard]] std::vector<double> save() const override;
  void restore(std::span<const double> state) override;

 private:
  [[nodiscard]] Stepper& active() const override { return *stepper_; }
  /// Builds the basis for a field that has this load, and returns the field's coordinates in it.
  Eigen::VectorXd rebuild(const std::vector<double>& conductivities, Eigen::VectorXd load);
  void carry_on(const ReducedBasis& basis, const ProjectedStepper& from);

  std::shared_ptr<Device> device_;
  double finest_scale_;
  Case job_;
  std::vector<double> built_for_;  ///< The conductivities.
  Eigen::VectorXd built_from_;     ///< The load.
  std::shared_ptr<const ReducedBasis> basis_;
  std::unique_ptr<ProjectedStepper> stepper_;
};

}  // namespace fluxloop::eddy_current
