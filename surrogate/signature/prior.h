#pragma once

#include <span>
#include <vector>

#include "surrogate/signature/dipole_grid.h"

namespace fluxloop::signature {

/// The dipoles along each side of the box's section.
inline constexpr std::size_t across = 5;

/// A prior whose covariance is the Kronecker product of one along the box and one across it.
struct Prior {
  Matrix along;  ///< The covariance is the transpose of this root times itself.
  Matrix section;
};

/// Rough and smooth ones, on the axis and across the box, for `along` sections of dipoles.
[[nodiscard]] std::vector<Prior> make_priors(std::size_t along);

/// The covariance of the observations under each prior, and last under the offset.
[[nodiscard]] std::vector<Matrix> covariances_of(const Observations& seen,
                                                 std::span<const Prior> priors);

/// The prior of the unknowns. Each of a moment's components has the same one.
struct Covariance {
  Matrix moments;
  double offset = 0;

  /// The rows, which run over the unknowns, times the covariance.
  [[nodiscard]] Matrix applied_to(const Matrix& rows) const;
};

/// The sum of the priors and the offset's, each times its scale.
[[nodiscard]] Covariance combine(std::span<const Prior> priors, std::span<const double> scales);

}  // namespace fluxloop::signature
