#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace fluxloop {

[[nodiscard]] inline double inner(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// a += factor * b. An empty `a` counts as zeros.
inline void add_scaled(std::vector<double>& a, double factor, std::span<const double> b) {
  a.resize(b.size());
  for (std::size_t i = 0; i < b.size(); ++i) a[i] += factor * b[i];
}

}  // namespace fluxloop
