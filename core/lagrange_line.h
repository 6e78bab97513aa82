#pragma once

#include <array>
#include <span>

namespace fluxloop {

/// The Lagrange polynomials of some points of an interval, and their slopes, at one place.
struct LagrangeLine {
  static constexpr std::size_t max_support = 8;

  /// `support` runs from 0 at `low` to 1 at `high`.
  LagrangeLine(std::span<const double> support, double low, double high, double x) {
    const double t = (x - low) / (high - low);
    for (std::size_t i = 0; i < support.size(); ++i) {
      double value = 1;
      double slope = 0;
      double scale = 1;
      for (std::size_t j = 0; j < support.size(); ++j) {
        if (j == i) continue;
        slope = slope * (t - support[j]) + value;
        value *= t - support[j];
        scale *= support[i] - support[j];
      }
      values[i] = value / scale;
      slopes[i] = slope / (scale * (high - low));
    }
  }

  std::array<double, max_support> values{};
  std::array<double, max_support> slopes{};
};

}  // namespace fluxloop
