#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/matrix_view.h"

namespace fluxloop::mlp {

/// A matrix whose rows start on cache lines and are padded to whole ones, at first with zeros.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns);

  [[nodiscard]] std::size_t columns() const { return columns_; }
  /// The columns with their padding.
  [[nodiscard]] std::size_t padded() const { return (columns_ + line - 1) / line * line; }
  [[nodiscard]] std::size_t stride() const { return lines_per_row_ * line; }
  [[nodiscard]] float* row(std::size_t index) {
    return reinterpret_cast<float*>(lines_.data() + index * lines_per_row_);
  }
  [[nodiscard]] const float* row(std::size_t index) const {
    return reinterpret_cast<const float*>(lines_.data() + index * lines_per_row_);
  }
  [[nodiscard]] MatrixView<const float> top(std::size_t rows) const {
    return {row(0), rows, columns_, stride()};
  }

 private:
  static constexpr std::size_t line = 16;
  struct alignas(line * sizeof(float)) Line {
    std::array<float, line> values{};
  };

  std::size_t columns_ = 0;
  std::size_t lines_per_row_ = 0;
  std::vector<Line> lines_;
};

/// c = a b, or c += a b, in as many rows of `b` and `c` as `a` needs. A BLAS would first copy both
/// factors into a layout of its own, which at a network's sizes takes a quarter of its time.
void multiply(MatrixView<const float> a, const Matrix& b, Matrix& c, bool add = false);

}  // namespace fluxloop::mlp
