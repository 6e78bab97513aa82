#pragma once

#include <span>
#include <vector>

#include "surrogate/signature/dipole_grid.h"

namespace fluxloop::signature {

/// What each value would be by all the others.
struct LeaveOneOut {
  std::vector<double> values;
  std::vector<double> variances;  ///< Of that prediction, without the value's own noise.
};

/// The noise of one value: a floor, a share of the value, and a share of the field's magnitude,
/// which is what errors of pose give. The shares are of the predicted field; shares of the measured
/// one would favour the values that noise has made small.
struct NoiseModel {
  std::array<double, 3> variances{};

  /// The three parts' shapes, and a fourth that is the whole extra variance of outliers.
  [[nodiscard]] std::array<std::vector<double>, 4> parts(const Observations& seen,
                                                         const LeaveOneOut& others) const;
  [[nodiscard]] std::vector<double> total(const std::array<std::vector<double>, 4>& parts) const;
};

struct Hyperparameters {
  std::vector<double> scales;  ///< The variance of each prior.
  NoiseModel noise;
  LeaveOneOut others;
};

/// Maximises the marginal likelihood of the values, whose covariance is the noise's plus a weighted
/// sum of the `priors`.
[[nodiscard]] Hyperparameters maximise_evidence(const Observations& seen,
                                                std::span<const Matrix> priors);

}  // namespace fluxloop::signature
