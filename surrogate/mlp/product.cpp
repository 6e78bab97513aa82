#include "surrogate/mlp/product.h"

#include <cstring>

namespace fluxloop::mlp {
namespace {

struct Product {
  const float* a;
  std::size_t a_row;  ///< From one row of `a` to the next.
  std::size_t a_column;
  const float* b;
  std::size_t b_stride;
  float* c;
  std::size_t c_stride;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  bool add;
};

/// A block of the result that stays in the registers while it is summed.
template <typename Vector, std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void block(const Product& p, std::size_t row, std::size_t column) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  Vector sums[Rows * Vectors] = {};
  const float* a = p.a + row * p.a_row;
  const float* b = p.b + column;
#pragma GCC unroll 4
  for (std::size_t k = 0; k < p.depth; ++k, a += p.a_column, b += p.b_stride) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      sums[i] +=
          a[i / Vectors * p.a_row] * *reinterpret_cast<const Vector*>(b + i % Vectors * lanes);
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    auto* out = reinterpret_cast<Vector*>(p.c + (row + i / Vectors) * p.c_stride + column +
                                          i % Vectors * lanes);
    *out = p.add ? *out + sums[i] : sums[i];
  }
}

template <typename Vector, std::size_t Vectors>
[[gnu::always_inline]] inline void panel(const Product& p, std::size_t column) {
  std::size_t row = 0;
  for (; row + 6 <= p.rows && row + 8 != p.rows; row += 6)
    block<Vector, 6, Vectors>(p, row, column);
  for (; row + 4 <= p.rows; row += 4) block<Vector, 4, Vectors>(p, row, column);
  for (; row < p.rows; ++row) block<Vector, 1, Vectors>(p, row, column);
}

template <typename Vector>
[[gnu::always_inline]] inline void run(const Product p) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  std::size_t column = 0;
  // A single row has too few sums to hide their latency unless it takes more columns at once.
  for (; p.rows == 1 && column + 8 * lanes <= p.columns; column += 8 * lanes)
    block<Vector, 1, 8>(p, 0, column);
  for (; column + lanes < p.columns; column += 2 * lanes) panel<Vector, 2>(p, column);
  if (column < p.columns) panel<Vector, 1>(p, column);
}

using Floats4 [[gnu::vector_size(16)]] = float;

#ifdef __x86_64__
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

[[gnu::target("avx2,fma")]] void run_avx2(const Product& product) {
  run<Floats8>(product);
}

[[gnu::target("avx512f")]] void run_avx512(const Product& product) {
  run<Floats16>(product);
}
#endif

}  // namespace

// With an odd number of lines in a row, a column spreads over all the sets of the cache.
Matrix::Matrix(std::size_t rows, std::size_t columns)
    : columns_(columns), lines_per_row_(padded() / line | 1U), lines_(rows * lines_per_row_) {}

void multiply(MatrixView<const float> a, const Matrix& b, Matrix& c, bool add) {
  const Product product{a.data,
                        a.transposed ? 1 : a.stride,
                        a.transposed ? a.stride : 1,
                        b.row(0),
                        b.stride(),
                        c.row(0),
                        c.stride(),
                        a.rows,
                        a.columns,
                        b.columns(),
                        add};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return run_avx512(product);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return run_avx2(product);
#endif
  run<Floats4>(product);
}

}  // namespace fluxloop::mlp
