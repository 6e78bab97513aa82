#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace fluxloop::mlp {

/// The network's mean squared error on held-out cases, by the octave of some measure of a point.
class ErrorTable {
 public:
  static constexpr std::size_t bins = 16;

  /// From each held-out point's measure and squared error.
  ErrorTable(std::span<const double> measures, std::span<const double> squared_errors);
  explicit ErrorTable(std::vector<double> values) : values_(std::move(values)) {}

  [[nodiscard]] double squared_error(double measure) const { return at_square(measure * measure); }
  /// The same, from the measure's square.
  [[nodiscard]] double at_square(double square) const { return values_[bin(square)]; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  /// Octaves of the measure, of which the last starts at eight.
  [[nodiscard]] static std::size_t bin(double square) {
    const std::int64_t exponent = (std::bit_cast<std::int64_t>(square) >> 52) - 1023;
    return static_cast<std::size_t>(std::clamp<std::int64_t>(exponent >> 1, -12, 3) + 12);
  }

  std::vector<double> values_;
};

/// Weak fields have smaller errors than strong ones, and edges larger ones than any other place.
struct HeldOutErrors {
  ErrorTable by_magnitude;  ///< Of the predicted field.
  ErrorTable by_edge_distance;

  /// The least squared error at this distance from an edge, whatever the field.
  [[nodiscard]] double at_edge(double distance) const {
    return distance < 0.25 ? by_edge_distance.squared_error(distance) : 0;
  }
};

}  // namespace fluxloop::mlp
