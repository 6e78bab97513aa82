#pragma once

#include <optional>

#include "core/projected_equations.h"
#include "core/stepper.h"

namespace fluxloop {

/// The state of projected equations, in the eigenmodes of S. Each obeys tau z' + z = w I, and is
/// integrated exactly under a current that changes linearly. Steps allocate nothing.
class ProjectedState {
 public:
  /// At rest. `probes` gives B from the field's coordinates.
  ProjectedState(ProjectedEquations equations, Eigen::MatrixXd probes,
                 std::span<const double> conductivities);

  /// Keeps the field as it is.
  void set_conductivities(std::span<const double> conductivities);
  [[nodiscard]] const std::vector<double>& conductivities() const { return conductivities_; }

  /// The current at the end of a step under this drive.
  [[nodiscard]] double current_after(double duration, const Drive& drive);
  /// Works a step out without taking it, and returns its mean voltage.
  double try_step(double duration, double current);
  [[nodiscard]] const Eigen::VectorXd& tried_flux() const { return tried_flux_; }
  /// Takes the step that was tried last.
  void accept();

  [[nodiscard]] double current() const { return current_; }
  [[nodiscard]] Terminal terminal() const;
  [[nodiscard]] const Eigen::VectorXd& flux() const { return flux_; }
  /// B for a direct current of 1 A.
  [[nodiscard]] const Eigen::VectorXd& direct_flux() const { return direct_flux_; }
  [[nodiscard]] std::vector<double> powers() const;
  [[nodiscard]] double time_constant() const {
    const double resistance = eliminated_->resistance();
    return resistance > 0 ? weights_.squaredNorm() / resistance : time_constants_.maxCoeff();
  }

  [[nodiscard]] Eigen::VectorXd coordinates() const {
    return modes_ * (current_ * weights_ - lags_);
  }
  void set_coordinates(double current, const Eigen::VectorXd& coordinates);
  /// w I - z. Unlike the coordinates it gives z' without loss where tau is tiny.
  [[nodiscard]] const Eigen::VectorXd& lags() const { return lags_; }
  void set_lags(double current, const Eigen::VectorXd& lags);

 private:
  void diagonalise(std::span<const double> conductivities);
  void prepare(double duration);
  /// The mean voltage over a prepared step in which the current stays as it is.
  [[nodiscard]] double idle_voltage() const;

  ProjectedEquations equations_;
  Eigen::MatrixXd probes_;
  std::vector<double> conductivities_;
  std::optional<EliminatedEquations> eliminated_;
  Eigen::MatrixXd modes_;
  Eigen::VectorXd time_constants_;
  Eigen::VectorXd weights_;
  Eigen::MatrixXd mode_flux_;
  Eigen::VectorXd direct_flux_;

  double duration_ = 0;
  Eigen::VectorXd approach_;  ///< The share of each lag that fades in that time.
  Eigen::VectorXd gains_;     ///< The lags that a rise of 1 A in that time leaves.
  double impedance_ = 0;      ///< The mean voltage that it adds.

  double current_ = 0;
  Eigen::VectorXd lags_;
  Eigen::VectorXd flux_;
  double tried_current_ = 0;
  Eigen::VectorXd tried_lags_;
  Eigen::VectorXd tried_flux_;
};

}  // namespace fluxloop
