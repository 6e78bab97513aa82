#pragma once

#include <span>
#include <vector>

#include "surrogate/signature/prior.h"

namespace fluxloop::signature {

/// Rows over all the unknowns. Those of `places` feel the offset, and others do not.
[[nodiscard]] Matrix with_offset(const Matrix& fields, std::span<const std::size_t> places = {});

/// Values that are `rows` times the unknowns, plus noise of unit variance.
struct Equations {
  Matrix rows;
  std::vector<double> values;
};

/// `noise` holds each value's variance.
[[nodiscard]] Equations whitened(const Observations& seen, std::span<const double> noise);

/// The unknowns given some equations. Their covariance is the prior's less gain' gain.
struct Posterior {
  Covariance prior;
  Matrix gain;
  std::vector<double> mean;

  [[nodiscard]] std::vector<double> variances(const Matrix& rows) const;
};

[[nodiscard]] Posterior condition(const Covariance& prior, Equations equations);

}  // namespace fluxloop::signature
