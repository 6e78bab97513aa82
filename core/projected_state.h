#pragma once

#include <optional>

#include "core/inverse_laplace.h"
#include "core/projected_equations.h"
#include "core/stepper.h"

namespace fluxloop {

/// The state of projected equations, in the eigenmodes of S. Each obeys tau z' + z = w I, and is
/// integrated exactly under a current that changes linearly. Under a voltage the modes and the
/// circuit are solved together, by their Laplace transform. Steps allocate nothing.
class ProjectedState {
 public:
  /// The current over one step.
  struct Course {
    double duration = 0;
    double end = 0;
    double mean = 0;
    InversionRule rule;  ///< Empty if the current is linear.
    /// The transform of its rate, at the rule's nodes.
    std::array<std::complex<double>, most_inversion_terms> rate{};
  };

  /// At rest. `probes` gives B from the field's coordinates.
  ProjectedState(ProjectedEquations equations, Eigen::MatrixXd probes,
                 std::span<const double> conductivities);

  /// Keeps the field as it is.
  void set_conductivities(std::span<const double> conductivities);
  [[nodiscard]] const std::vector<double>& conductivities() const { return conductivities_; }

  [[nodiscard]] Course course_under(double duration, const Drive& drive);
  /// Works a step out without taking it, and returns its mean voltage.
  double try_step(const Course& course);
  [[nodiscard]] const Eigen::VectorXd& tried_flux() const { return tried_flux_; }
  /// Takes the step that was tried last.
  void accept();

  [[nodiscard]] double current() const { return current_; }
  [[nodiscard]] Terminal terminal() const;
  [[nodiscard]] const Eigen::VectorXd& flux() const { return flux_; }
  /// B for a direct current of 1 A.
  [[nodiscard]] const Eigen::VectorXd& direct_flux() const { return direct_flux_; }
  [[nodiscard]] std::vector<double> powers() const;

  [[nodiscard]] Eigen::VectorXd coordinates() const {
    return modes_ * (current_ * weights_ - lags_);
  }
  void set_coordinates(double current, const Eigen::VectorXd& coordinates);
  /// w I - z. Unlike the coordinates it gives z' without loss where tau is tiny.
  [[nodiscard]] const Eigen::VectorXd& lags() const { return lags_; }
  void set_lags(double current, const Eigen::VectorXd& lags);

 private:
  void diagonalise(std::span<const double> conductivities);
  void prepare(double duration, InversionRule rule);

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
  InversionRule rule_;
  Eigen::VectorXd approach_;  ///< The share of each lag that fades in that time.
  /// 1 / (1 + s tau) at the rule's nodes s, as [mode][node, with its real and imaginary part].
  Eigen::MatrixXd responses_;
  /// The flux linkage for 1 A at those nodes.
  std::array<std::complex<double>, most_inversion_terms> inductances_{};
  Eigen::VectorXd work_;

  double current_ = 0;
  Eigen::VectorXd lags_;
  Eigen::VectorXd flux_;
  double tried_current_ = 0;
  Eigen::VectorXd tried_lags_;
  Eigen::VectorXd tried_flux_;
};

}  // namespace fluxloop
