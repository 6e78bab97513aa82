#include "core/projected_state.h"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace fluxloop {
namespace {

using Complex = std::complex<double>;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Quicker than the library's division, which guards against overflows that cannot happen here.
Complex inverse(Complex value) {
  return std::conj(value) / std::norm(value);
}

}  // namespace

ProjectedState::ProjectedState(ProjectedEquations equations, MatrixXd probes,
                               std::span<const double> conductivities)
    : equations_(std::move(equations)),
      probes_(std::move(probes)),
      lags_(VectorXd::Zero(equations_.fields())),
      flux_(VectorXd::Zero(probes_.rows())) {
  approach_ = work_ = tried_lags_ = lags_;
  responses_.resize(lags_.size(), 2 * most_inversion_terms);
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

void ProjectedState::prepare(double duration, InversionRule rule) {
  // Steps that differ only by rounding share their coefficients.
  if (std::abs(duration - duration_) <= 1e-12 * duration && rule.data() == rule_.data()) return;
  duration_ = duration;
  rule_ = rule;
  if (rule.empty()) {
    approach_ = time_constants_.unaryExpr([&](double tau) { return -std::expm1(-duration / tau); });
    return;
  }
  approach_.setZero();
  work_ = weights_.cwiseAbs2();
  const auto taus = time_constants_.array();
  for (Eigen::Index j = 0; j < std::ssize(rule); ++j) {
    const Complex s = rule[j].node / duration;
    const Complex share = rule[j].weight * inverse(rule[j].node);
    auto real = responses_.col(2 * j);
    auto imaginary = responses_.col(2 * j + 1);
    real = ((1 + s.real() * taus).square() + (s.imag() * taus).square()).inverse();
    imaginary.array() = -s.imag() * taus * real.array();
    real.array() *= 1 + s.real() * taus;
    approach_ += share.real() * real - share.imag() * imaginary;
    inductances_[j] = {real.dot(work_), imaginary.dot(work_)};
  }
}

// With J the transform of I', each lag's is tau (lag + w J) / (1 + s tau), and the loop's voltages
// add up to zero. Only changes are transformed back, so the rule's error is a share of those, and
// does not grow with the number of steps.
ProjectedState::Course ProjectedState::course_under(double duration, const Drive& drive) {
  if (drive.kind == Drive::Kind::current)
    return {duration, drive.value, (current_ + drive.value) / 2};
  Course course{duration, current_, current_, drive.elastance > 0 ? pade_rule() : talbot_rule()};
  prepare(duration, course.rule);
  const double resistance = eliminated_->resistance() + drive.resistance;
  work_ = weights_.cwiseProduct(lags_);
  for (Eigen::Index j = 0; j < std::ssize(course.rule); ++j) {
    const auto& [node, weight] = course.rule[j];
    const Complex over_node = inverse(node);
    const Complex over_s = duration * over_node;
    const Complex series = over_s * (resistance + drive.elastance * over_s);
    const Complex relaxing(responses_.col(2 * j).dot(work_), responses_.col(2 * j + 1).dot(work_));
    course.rate[j] = (drive.value * over_s - series * current_ - relaxing) *
                     inverse(series + drive.inductance + inductances_[j]);
    const Complex change = weight * course.rate[j] * over_node;
    course.end += change.real();
    course.mean += (change * over_node).real();
  }
  return course;
}

double ProjectedState::try_step(const Course& course) {
  prepare(course.duration, course.rule);
  const double rise = course.end - current_;
  // This becomes the rate of the current as each mode has seen it, and then the lag that it adds.
  work_ = (course.rule.empty() ? rise / course.duration : 0) * approach_;
  for (Eigen::Index j = 0; j < std::ssize(course.rule); ++j) {
    const Complex rate = course.rule[j].weight * course.rate[j] / course.duration;
    work_ += rate.real() * responses_.col(2 * j) - rate.imag() * responses_.col(2 * j + 1);
  }
  work_ = weights_.cwiseProduct(time_constants_).cwiseProduct(work_);
  const double linkage = weights_.dot(rise * weights_ - work_ + lags_.cwiseProduct(approach_));
  tried_current_ = course.end;
  tried_lags_ = lags_ - lags_.cwiseProduct(approach_) + work_;
  // Lags that have all but faded would turn subnormal, which slows every later step.
  tried_lags_ = (tried_lags_.array().abs() < 1e-100).select(0, tried_lags_);
  tried_flux_ = course.end * direct_flux_;
  tried_flux_.noalias() -= mode_flux_ * tried_lags_;
  return eliminated_->resistance() * course.mean + linkage / course.duration;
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
