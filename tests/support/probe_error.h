#pragma once

#include <span>

#include "core/space.h"

namespace fluxloop::test {

/// The worst probe's largest error over its own peak, for B as [probe][frame][component].
[[nodiscard]] inline double probe_error(std::span<const double> flux,
                                        std::span<const double> expected, std::size_t frames) {
  double worst = flux.size() == expected.size() ? 0 : INFINITY;
  for (std::size_t first = 0; first < std::min(flux.size(), expected.size()); first += 3 * frames) {
    double error = 0;
    double peak = 0;
    for (std::size_t i = first; i < first + 3 * frames; i += 3) {
      const Vector3 right{expected[i], expected[i + 1], expected[i + 2]};
      const double miss = norm(Vector3{flux[i], flux[i + 1], flux[i + 2]} - right);
      if (std::isnan(miss)) return miss;
      error = std::max(error, miss);
      peak = std::max(peak, norm(right));
    }
    worst = std::max(worst, error / peak);
  }
  return worst;
}

}  // namespace fluxloop::test
