#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace fluxloop {

/// The cubic through the four knots around a time, or through as many as there are.
struct Cubic {
  std::size_t first = 0;  ///< The first of those knots.
  std::size_t count = 0;
  std::array<double, 4> weights{1, 1, 1, 1};

  /// The `knots` must increase.
  Cubic(double time, std::span<const double> knots)
      : count(std::min<std::size_t>(4, knots.size())) {
    const auto after = std::ranges::lower_bound(knots, time) - knots.begin();
    first = std::min(static_cast<std::size_t>(std::max<std::ptrdiff_t>(after - 2, 0)),
                     knots.size() - count);
    const auto near = knots.subspan(first, count);
    for (std::size_t i = 0; i < count; ++i) {
      double below = 1;
      for (std::size_t j = 0; j < count; ++j) {
        if (j == i) continue;
        weights[i] *= time - near[j];
        below *= near[i] - near[j];
      }
      weights[i] /= below;
    }
  }

  /// Of values that lie `stride` apart, one for each knot.
  [[nodiscard]] double of(const double* values, std::size_t stride = 1) const {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += weights[i] * values[(first + i) * stride];
    return sum;
  }
};

}  // namespace fluxloop
