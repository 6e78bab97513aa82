#include "surrogate/signature/evidence.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace fluxloop::signature {
namespace {

constexpr int rounds = 15;
/// A value this many standard deviations from the others' prediction is an outlier.
constexpr double outlier_threshold = 4;
/// The least noise, against the largest prior variance, that rounding allows.
constexpr double least_noise = 1e-11;

/// The sum of a[i][j] b[i][j] over two symmetric matrices.
double contract(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows; ++i)
    sum += 2 * inner(a.row(i).first(i), b.row(i)) + a(i, i) * b(i, i);
  return sum;
}

std::vector<double> symmetric_times(const Matrix& matrix, std::span<const double> vector) {
  std::vector<double> result(vector.size());
  const auto size = static_cast<blasint>(vector.size());
  cblas_dsymv(CblasRowMajor, CblasLower, size, 1, matrix.values.data(), size, vector.data(), 1, 0,
              result.data(), 1);
  return result;
}

/// MacKay's fixed point: a variance grows if the data use more of its part than it allows for.
double updated(double variance, double used, double allowed) {
  return allowed > 0 ? variance * std::clamp(used / allowed, 0.01, 100.0) : variance;
}

Matrix inverse_covariance(std::span<const Matrix> priors, Hyperparameters& state,
                          std::vector<double>& noise) {
  Matrix covariance(noise.size(), noise.size());
  double largest = 0;
  for (std::size_t i = 0; i < noise.size(); ++i) {
    for (std::size_t k = 0; k < priors.size(); ++k) {
      cblas_daxpy(static_cast<blasint>(i + 1), state.scales[k], priors[k].row(i).data(), 1,
                  covariance.row(i).data(), 1);
    }
    largest = std::max(largest, covariance(i, i));
  }
  const double lack = std::max(0.0, least_noise * largest - state.noise.variances[0]);
  state.noise.variances[0] += lack;
  for (std::size_t i = 0; i < noise.size(); ++i) covariance(i, i) += noise[i] += lack;
  if (!factorise(covariance))
    throw RunError("the fit's covariance is singular. Check the probes' positions.");
  invert(covariance);
  return covariance;
}

}  // namespace

std::array<std::vector<double>, 4> NoiseModel::parts(const Observations& seen,
                                                     const LeaveOneOut& others) const {
  const std::size_t count = seen.values.size();
  std::array<std::vector<double>, 4> result{std::vector<double>(count, 1)};
  std::vector<double> magnitudes(seen.places.back() / 3 + 1);
  for (std::size_t i = 0; i < count; ++i) {
    result[1].push_back(others.values[i] * others.values[i] + others.variances[i]);
    magnitudes[seen.places[i] / 3] += result[1].back();
  }
  for (std::size_t i = 0; i < count; ++i) {
    result[2].push_back(magnitudes[seen.places[i] / 3]);
    const double expected = others.variances[i] + variances[0] + variances[1] * result[1][i] +
                            variances[2] * result[2][i];
    const double miss = std::pow(seen.values[i] - others.values[i], 2);
    // So large a variance leaves the value no pull, and no say in the other variances.
    result[3].push_back(miss > outlier_threshold * outlier_threshold * expected ? 10 * miss : 0);
  }
  return result;
}

std::vector<double> NoiseModel::total(const std::array<std::vector<double>, 4>& parts) const {
  std::vector<double> sum = parts[3];
  for (std::size_t k = 0; k < 3; ++k) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += variances[k] * parts[k][i];
  }
  return sum;
}

Hyperparameters maximise_evidence(const Observations& seen, std::span<const Matrix> priors) {
  const std::size_t count = seen.values.size();
  std::vector<double> squares;
  for (const double value : seen.values) squares.push_back(value * value);
  std::ranges::sort(squares);
  const double typical = std::max(squares[count * 4 / 5], 1e-6 * squares.back());
  Hyperparameters state{.noise = {{1e-3 * typical, 0.01, 0.003}},
                        .others = {seen.values, std::vector<double>(count)}};
  for (const Matrix& prior : priors) {
    double trace = 0;
    for (std::size_t i = 0; i < count; ++i) trace += prior(i, i);
    state.scales.push_back(typical * static_cast<double>(count) /
                           (trace * static_cast<double>(priors.size())));
  }

  for (int round = 0;; ++round) {
    const auto parts = state.noise.parts(seen, state.others);
    std::vector<double> noise = state.noise.total(parts);
    const Matrix inverse = inverse_covariance(priors, state, noise);
    const std::vector<double> pull = symmetric_times(inverse, seen.values);
    for (std::size_t i = 0; i < count; ++i) {
      state.others.values[i] = seen.values[i] - pull[i] / inverse(i, i);
      state.others.variances[i] = std::max(0.0, 1 / inverse(i, i) - noise[i]);
    }
    if (round == rounds) return state;
    // The first rounds only find the gross outliers, which would otherwise pass for signal.
    if (round < 2) continue;
    for (std::size_t k = 0; k < priors.size(); ++k) {
      state.scales[k] = updated(state.scales[k], inner(pull, symmetric_times(priors[k], pull)),
                                contract(inverse, priors[k]));
    }
    for (std::size_t k = 0; k < 3; ++k) {
      double used = 0;
      double allowed = 0;
      for (std::size_t i = 0; i < count; ++i) {
        used += parts[k][i] * pull[i] * pull[i];
        allowed += parts[k][i] * inverse(i, i);
      }
      state.noise.variances[k] = updated(state.noise.variances[k], used, allowed);
    }
  }
}

}  // namespace fluxloop::signature
