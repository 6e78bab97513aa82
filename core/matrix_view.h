#pragma once

#include <cstddef>

namespace fluxloop {

/// A view of a matrix that is stored row by row.
template <typename T>
struct MatrixView {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = columns;  ///< From one stored row to the next.
  bool transposed = false;

  [[nodiscard]] MatrixView t() const { return {data, columns, rows, stride, !transposed}; }
};

template <typename T, typename... Sizes>
MatrixView(T*, Sizes...) -> MatrixView<T>;

}  // namespace fluxloop
