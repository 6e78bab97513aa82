#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/matrix_view.h"

namespace fluxloop {

/// A matrix whose rows start on cache lines and are padded to whole ones, at first with zeros.
template <typename T>
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  // With an odd number of lines in a row, a column spreads over all the sets of the cache.
  PaddedMatrix(std::size_t rows, std::size_t columns)
      : columns_(columns), lines_per_row_(padded() / line | 1U), lines_(rows * lines_per_row_) {}

  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// The columns with their padding.
  [[nodiscard]] std::size_t padded() const { return (columns_ + line - 1) / line * line; }
  [[nodiscard]] std::size_t stride() const { return lines_per_row_ * line; }
  [[nodiscard]] T* row(std::size_t index) {
    return reinterpret_cast<T*>(lines_.data() + index * lines_per_row_);
  }
  [[nodiscard]] const T* row(std::size_t index) const {
    return reinterpret_cast<const T*>(lines_.data() + index * lines_per_row_);
  }
  [[nodiscard]] MatrixView<const T> top(std::size_t rows) const {
    return {row(0), rows, columns_, stride()};
  }

 private:
  static constexpr std::size_t line = 64 / sizeof(T);
  struct alignas(line * sizeof(T)) Line {
    std::array<T, line> values{};
  };

  std::size_t columns_ = 0;
  std::size_t lines_per_row_ = 0;
  std::vector<Line> lines_;
};

/// c = a b, or c += a b, in as many rows of `b` and `c` as `a` needs. A BLAS would first copy both
/// factors into a layout of its own, which at small sizes takes a quarter of its time.
void multiply(MatrixView<const float> a, const PaddedMatrix<float>& b, PaddedMatrix<float>& c,
              bool add = false);
void multiply(MatrixView<const double> a, const PaddedMatrix<double>& b, PaddedMatrix<double>& c,
              bool add = false);

}  // namespace fluxloop
