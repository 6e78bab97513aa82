#include "surrogate/signature/posterior.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace fluxloop::signature {

Matrix with_offset(const Matrix& fields, std::span<const std::size_t> places) {
  Matrix rows(fields.rows, fields.columns + 3);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    std::ranges::copy(fields.row(i), rows.row(i).begin());
    if (!places.empty()) rows(i, fields.columns + places[i] % 3) = 1;
  }
  return rows;
}

Equations whitened(const Observations& seen, std::span<const double> noise) {
  Equations equations{with_offset(seen.fields, seen.places), seen.values};
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double weight = 1 / std::sqrt(noise[i]);
    for (double& entry : equations.rows.row(i)) entry *= weight;
    equations.values[i] *= weight;
  }
  return equations;
}

std::vector<double> Posterior::variances(const Matrix& rows) const {
  const Matrix before = prior.applied_to(rows);
  const Matrix learned = product(rows.view(), gain.view().t());
  std::vector<double> result;
  for (std::size_t i = 0; i < rows.rows; ++i) {
    const double whole = inner(rows.row(i), before.row(i));
    // The difference is known no better than to its rounding.
    result.push_back(std::max(whole - inner(learned.row(i), learned.row(i)), 1e-14 * whole));
  }
  return result;
}

Posterior condition(const Covariance& prior, Equations equations) {
  Matrix gain = prior.applied_to(equations.rows);
  Matrix covariance = product(equations.rows.view(), gain.view().t());
  for (std::size_t i = 0; i < covariance.rows; ++i)
    covariance(i, i) += 1 + 1e-13 * covariance(i, i);
  if (!factorise(covariance))
    throw RunError("the fit's covariance is singular. Check the probes' positions.");
  solve_triangular(covariance, gain.view());
  solve_triangular(covariance, {equations.values.data(), equations.values.size(), 1});
  std::vector<double> mean = times(gain, equations.values, true);
  return {prior, std::move(gain), std::move(mean)};
}

}  // namespace fluxloop::signature
