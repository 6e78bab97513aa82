#pragma once

#include <array>
#include <span>
#include <vector>

namespace fluxloop::mlp {

/// The network's mean squared error on held-out cases, by the size of the field that it predicts.
/// Weak fields have smaller errors than strong ones, but larger relative errors.
class ErrorTable {
 public:
  static constexpr std::size_t bins = 16;

  /// From each held-out point's predicted magnitude and squared error.
  ErrorTable(std::span<const double> magnitudes, std::span<const double> squared_errors);
  explicit ErrorTable(std::vector<double> values) : values_(std::move(values)) {}

  [[nodiscard]] double squared_error(double magnitude) const { return values_[bin(magnitude)]; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  [[nodiscard]] static std::size_t bin(double magnitude);

  std::vector<double> values_;
};

}  // namespace fluxloop::mlp
