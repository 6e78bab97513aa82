#include "core/projected_state.h"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace fluxloop {

using Eigen::MatrixXd;
using Eigen::VectorXd;

ProjectedState::ProjectedState(ProjectedEquations equations, MatrixXd probes,
                               std::span<const double> conductivities)
    : equations_(std::move(equations)),
      probes_(std::move(probes)),
      lags_(VectorXd::Zero(equations_.fields())),
      flux_(VectorXd::Zero(probes_.rows())) {
  approach_ = gains_ = tried_lags_ = lags_;
  tried_flux_ = flux_;
  diagonalise(conductivities);
}

void ProjectedState::diagonalise(std::span<const double> conductivities) {
  conductivities_.assign(conductivities.begin(), conductivities.end());
  eliminated_.emplace(equations_, conductivities);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(eliminated_->inertia());
  modes_ = solver.eigenvectors();
  time_constants_ = solver.eigenvalues().cwiseMax(1e-14 * solver.eigenvalues().maxCoeff());
  weights_ = modes_.transpose() * eliminated_->load();
  mode_flux_ = probes_ * modes_;
  direct_flux_ = probes_ * eliminated_->load();
  duration_ = 0;
}

void ProjectedState::set_conductivities(std::span<const double> conductivities) {
  if (std::ranges::equal(conductivities, conductivities_)) return;
  const VectorXd field = coordinates();
  diagonalise(conductivities);
  set_coordinates(current_, field);
}

void ProjectedState::set_coordinates(double current, const VectorXd& coordinates) {
  set_lags(current, current * weights_ - modes_.transpose() * coordinates);
}

void ProjectedState::set_lags(double current, const VectorXd& lags) {
  current_ = current;
  lags_ = lags;
  flux_ = current * direct_flux_ - mode_flux_ * lags_;
}

void ProjectedState::prepare(double duration) {
  if (duration == duration_) return;
  // Steps that differ only by rounding share their exponentials.
  if (std::abs(duration - duration_) > 1e-12 * duration) {
    approach_ = time_constants_.unaryExpr([&](double tau) { return -std::expm1(-duration / tau); });
  }
  duration_ = duration;
  gains_ = weights_.cwiseProduct(time_constants_).cwiseProduct(approach_) / duration;
  impedance_ = eliminated_->resistance() / 2 + weights_.dot(weights_ - gains_) / duration;
}

double ProjectedState::idle_voltage() const {
  return eliminated_->resistance() * current_ +
         weights_.cwiseProduct(approach_).dot(lags_) / duration_;
}

double ProjectedState::current_after(double duration, const Drive& drive) {
  if (drive.voltage_weight == 0) return drive.value / drive.current_weight;
  prepare(duration);
  return (drive.value - drive.voltage_weight * (idle_voltage() - impedance_ * current_)) /
         (drive.voltage_weight * impedance_ + drive.current_weight);
}

double ProjectedState::try_step(double duration, double current) {
  prepare(duration);
  tried_current_ = current;
  tried_lags_ = lags_ - lags_.cwiseProduct(approach_) + (current - current_) * gains_;
  // Lags that have all but faded would turn subnormal, which slows every later step.
  tried_lags_ = (tried_lags_.array().abs() < 1e-100).select(0, tried_lags_);
  tried_flux_ = current * direct_flux_;
  tried_flux_.noalias() -= mode_flux_ * tried_lags_;
  return idle_voltage() + impedance_ * (current - current_);
}

void ProjectedState::accept() {
  current_ = tried_current_;
  lags_.swap(tried_lags_);
  flux_ = tried_flux_;
}

Terminal ProjectedState::terminal() const {
  const auto rates = lags_.cwiseQuotient(time_constants_);
  const double drop = eliminated_->resistance() * current_;
  return {current_, drop + weights_.dot(rates), (current_ * weights_ - lags_).squaredNorm() / 2,
          drop * current_ + lags_.dot(rates)};
}

std::vector<double> ProjectedState::powers() const {
  VectorXd electric(equations_.fields() + equations_.potentials());
  electric.head(equations_.fields()).noalias() = modes_ * lags_.cwiseQuotient(time_constants_);
  electric.tail(equations_.potentials()) =
      eliminated_->potential(electric.head(equations_.fields()), current_);
  std::vector<double> powers{0};
  for (const MatrixXd& product : equations_.products)
    powers.push_back(conductivities_[powers.size()] *
                     electric.dot(product.selfadjointView<Eigen::Lower>() * electric));
  return powers;
}

}  // namespace fluxloop
