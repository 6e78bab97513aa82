#pragma once

#include "core/study.h"
#include "fem/eddy_current/device.h"
#include "fem/eddy_current/reduced_basis.h"

namespace fluxloop::eddy_current {

/// The solver, step by step. For each set of ratios of the conductivities it builds afresh the
/// Krylov spaces of the current and of the state, in which the steps are exact.
class SolverStepper final : public Stepper {
 public:
  /// From rest.
  SolverStepper(std::shared_ptr<Device> device, double finest_scale, Case job);
  /// From where a stepper in another basis of the same mesh has got to.
  SolverStepper(std::shared_ptr<Device> device, Case job, const ReducedBasis& basis,
                const ProjectedStepper& from);

  void set_conductivities(std::span<const double> conductivities) override {
    stepper_->set_conductivities(conductivities);
  }
  [[nodiscard]] const std::vector<double>& conductivities() const override {
    return stepper_->conductivities();
  }
  void expect_current(double amperes) override { stepper_->expect_current(amperes); }
  void step(double duration, const Drive& drive) override;
  void conclude() override { stepper_->conclude(); }
  [[nodiscard]] Terminal terminal() const override { return stepper_->terminal(); }
  [[nodiscard]] std::span<const double> flux_density() const override {
    return stepper_->flux_density();
  }
  [[nodiscard]] std::vector<double> powers() const override { return stepper_->powers(); }
  [[nodiscard]] double error_estimate() const override { return stepper_->error_estimate(); }
  [[nodiscard]] double time_constant() const override { return stepper_->time_constant(); }
  [[nodiscard]] std::vector<double> save() const override;
  void restore(std::span<const double> state) override;

 private:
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
