#include "surrogate/mlp/error_table.h"

#include <limits>

namespace fluxloop::mlp {
namespace {

constexpr double fewest_points = 20;

}  // namespace

ErrorTable::ErrorTable(std::span<const double> measures, std::span<const double> squared_errors) {
  std::array<double, bins> sums{};
  std::array<double, bins> counts{};
  for (std::size_t i = 0; i < measures.size(); ++i) {
    const std::size_t own = bin(measures[i] * measures[i]);
    sums[own] += squared_errors[i];
    ++counts[own];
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
