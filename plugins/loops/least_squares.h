#pragma once

#include <functional>
#include <span>
#include <vector>

namespace fluxloop::loops {

struct LeastSquaresFit {
  std::vector<double> parameters;
  /// Half the width of each one's 95 % confidence interval; infinite if the data do not fix it.
  std::vector<double> margins;
  std::vector<double> residuals;
  int evaluations = 0;
  bool converged = false;
};

/// Levenberg and Marquardt's method for parameters of order one, on residuals that may be rough
/// below a part in ten thousand. The intervals take the residuals for noise of one size, and are
/// widened by the correlation of each with its `neighbours` entry, which is itself if it has none.
[[nodiscard]] LeastSquaresFit fit_least_squares(
    const std::function<std::vector<double>(std::span<const double>)>& residuals_at,
    std::vector<double> start, std::span<const std::size_t> neighbours);

}  // namespace fluxloop::loops
