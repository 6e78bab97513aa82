#include "surrogate/mlp/error_table.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fluxloop::mlp {
namespace {

constexpr double fewest_points = 20;

}  // namespace

// Octaves, of which the last starts at eight.
std::size_t ErrorTable::bin(double measure) {
  return static_cast<std::size_t>(std::clamp(std::ilogb(measure), -12, 3) + 12);
}

ErrorTable::ErrorTable(std::span<const double> measures, std::span<const double> squared_errors) {
  std::array<double, bins> sums{};
  std::array<double, bins> counts{};
  for (std::size_t i = 0; i < measures.size(); ++i) {
    sums[bin(measures[i])] += squared_errors[i];
    ++counts[bin(measures[i])];
  }
  // A bin with too few points of its own takes in its neighbours'.
  for (std::size_t centre = 0; centre < bins; ++centre) {
    double sum = 0;
    double count = 0;
    for (std::size_t reach = 0; reach < bins && count < fewest_points; ++reach) {
      for (std::size_t other = 0; other < bins; ++other) {
        if (other + reach != centre && centre + reach != other) continue;
        sum += sums[other];
        count += counts[other];
      }
    }
    values_.push_back(count > 0 ? sum / count : std::numeric_limits<double>::infinity());
  }
}

}  // namespace fluxloop::mlp
