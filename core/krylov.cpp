#include "core/krylov.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"

namespace fluxloop {
namespace {

constexpr std::size_t first_size = 8;
constexpr std::size_t max_size = 400;

/// The rate converges more slowly than the state, and enters the results less.
constexpr double rate_allowance = 10;

Eigen::Map<Eigen::VectorXd> view(std::vector<double>& values) {
  return {values.data(), std::ssize(values)};
}

}  // namespace

KrylovProjection::KrylovProjection(DiffusionSystem system)
    : system_(std::move(system)), next_load_(system_.load) {}

double KrylovProjection::inner(std::span<const double> state, std::span<const double> load) const {
  using View = Eigen::Map<const Eigen::VectorXd>;
  double value = View(state.data(), std::ssize(state)).dot(View(load.data(), std::ssize(load)));
  system_.sum({&value, 1});
  return value;
}

std::size_t KrylovProjection::grow_to(std::size_t size) {
  while (states_.size() < size && !exhausted_) {
    auto response = system_.respond(next_load_);
    const double norm = std::sqrt(inner(response.state, next_load_));
    if (!states_.empty() && !(norm > 1e-10 * diagonal_.front())) {
      exhausted_ = true;
      break;
    }
    for (auto* vector : {&next_load_, &response.state, &response.inertia, &response.fields}) {
      view(*vector) *= 1 / norm;
    }
    norms_.push_back(norm);
    diagonal_.push_back(inner(response.state, response.inertia));
    states_.push_back(std::move(response.state));
    fields_.push_back(std::move(response.fields));
    loads_.push_back(std::move(next_load_));

    // Orthogonalising the load before the next solve spares every product with K.
    next_load_ = std::move(response.inertia);
    // The last two vectors hold all of the overlap but for rounding, which the full pass removes.
    for (const std::size_t count : {std::min<std::size_t>(2, states_.size()), states_.size()}) {
      for (std::size_t j = states_.size() - count; j < states_.size(); ++j) {
        view(next_load_) -= inner(states_[j], next_load_) * view(loads_[j]);
      }
    }
  }
  return std::min(size, states_.size());
}

Trajectory KrylovProjection::integrate(std::size_t size, const Forcing& forcing,
                                       double time_scale) const {
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  const auto n = static_cast<Eigen::Index>(size);
  // Eigen's test of convergence assumes entries of order one.
  const double unit = std::ranges::max(std::span(diagonal_).first(size));
  Eigen::SelfAdjointEigenSolver<MatrixXd> modes;
  modes.computeFromTridiagonal(Eigen::Map<const VectorXd>(diagonal_.data(), n) / unit,
                               Eigen::Map<const VectorXd>(norms_.data() + 1, n - 1) / unit);
  const VectorXd taus = time_scale * unit * modes.eigenvalues().cwiseMax(1e-15);
  const VectorXd weights = norms_.front() * modes.eigenvectors().row(0);

  Relaxation relaxed = forcing({taus.data(), size});
  const Eigen::Index count = std::ssize(relaxed.values) / n;
  const MatrixXd z = weights.asDiagonal() * view(relaxed.values).reshaped(n, count);
  const MatrixXd rate = weights.asDiagonal() * view(relaxed.rates).reshaped(n, count);
  const auto flatten = [](const MatrixXd& matrix) {
    return std::vector<double>(matrix.data(), matrix.data() + matrix.size());
  };
  return {.size = size,
          .states = flatten(modes.eigenvectors() * z),
          .rates = flatten(modes.eigenvectors() * rate),
          .energy = flatten(0.5 * z.colwise().squaredNorm()),
          .eddy_energy = flatten(0.5 * (taus.asDiagonal() * rate).colwise().squaredNorm()),
          .dissipation = flatten(rate.cwiseAbs2().transpose() * taus),
          .linkage = flatten(z.transpose() * weights),
          .linkage_rate = flatten(rate.transpose() * weights)};
}

bool KrylovProjection::settled(const Trajectory& coarse, const Trajectory& fine, double time_scale,
                               double tolerance) const {
  const double peak = std::ranges::max(system_.by_eddies ? fine.eddy_energy : fine.energy);
  // Without eddy currents only rounding is left.
  const double allowed_energy =
      std::max(tolerance * tolerance * peak, 1e-24 * std::ranges::max(fine.energy));
  // Where the currents have all but settled, their rate is held to the slowest mode's scale.
  const double slowest = time_scale * std::ranges::max(std::span(diagonal_).first(fine.size));
  const double power = std::max(std::ranges::max(fine.dissipation), 0.01 * peak / slowest);
  const double allowed_power = std::pow(rate_allowance * tolerance, 2) * power;
  for (std::size_t time = 0; time < fine.energy.size(); ++time) {
    double energy = 0;
    double dissipation = 0;
    double previous_rate = 0;
    for (std::size_t k = 0; k < fine.size; ++k) {
      const bool shared = k < coarse.size;
      const double state =
          fine.states[time * fine.size + k] - (shared ? coarse.states[time * coarse.size + k] : 0);
      const double rate =
          fine.rates[time * fine.size + k] - (shared ? coarse.rates[time * coarse.size + k] : 0);
      energy += 0.5 * state * state;
      dissipation += time_scale * rate * (diagonal_[k] * rate + 2 * norms_[k] * previous_rate);
      previous_rate = rate;
    }
    if (!(energy <= allowed_energy && dissipation <= allowed_power)) return false;
  }
  return true;
}

// The matrix is tridiagonal, and its pivots cannot vanish since its real part is the identity.
std::vector<std::complex<double>> KrylovProjection::response(std::size_t size,
                                                             double angular_frequency) const {
  const std::complex<double> s(0, angular_frequency);
  std::vector<std::complex<double>> ratios(size + 1);
  for (std::size_t k = size; k-- > 0;) {
    const std::complex<double> pivot =
        1.0 + s * diagonal_[k] + (k + 1 < size ? s * norms_[k + 1] * ratios[k + 1] : 0);
    ratios[k] = (k == 0 ? 1 : -s) * norms_[k] / pivot;
  }
  ratios.pop_back();
  std::partial_sum(ratios.begin(), ratios.end(), ratios.begin(), std::multiplies<>());
  return ratios;
}

std::size_t KrylovProjection::size_for(double angular_frequency, double tolerance) {
  for (std::size_t size = 1; size < max_size; ++size) {
    grow_to(size + 1);
    if (states_.size() <= size) return states_.size();
    if (angular_frequency * norms_[size] * std::abs(response(size, angular_frequency).back()) <=
        tolerance * norms_[0])
      return size + 1;
  }
  throw RunError(
      "the current changes too fast against the device's diffusion time for {} basis vectors. "
      "Smooth its sharpest edges.",
      max_size);
}

Trajectory KrylovProjection::solve_with(std::size_t size, const Forcing& forcing,
                                        double time_scale) {
  return integrate(grow_to(size), forcing, time_scale);
}

Trajectory KrylovProjection::solve(const Forcing& forcing, double time_scale, double tolerance,
                                   const std::function<void(std::size_t)>& grow) {
  Trajectory coarse;
  for (std::size_t size = first_size; size <= max_size;
       size += std::max<std::size_t>(3, size / 6)) {
    if (grow) grow(size);
    Trajectory fine = solve_with(size, forcing, time_scale);
    if (fine.size < size || (coarse.size > 0 && settled(coarse, fine, time_scale, tolerance))) {
      return fine;
    }
    coarse = std::move(fine);
  }
  throw RunError(
      "the solver did not reach a solver.tolerance of {:g} % with {} basis vectors, since the "
      "source "
      "changes far faster than the field diffuses through the conductors. Check mesh.unit, the "
      "conductivities and how fast the source is; or raise the tolerance.",
      100 * tolerance, coarse.size);
}

}  // namespace fluxloop
