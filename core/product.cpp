#include "core/product.h"

namespace fluxloop {
namespace {

template <typename T>
struct Product {
  const T* a;
  std::size_t a_row;  ///< From one row of `a` to the next.
  std::size_t a_column;
  const T* b;
  std::size_t b_stride;
  T* c;
  std::size_t c_stride;
  std::size_t rows;
  std::size_t depth;
  std::size_t columns;
  bool add;
};

/// A block of the result that stays in the registers while it is summed.
template <typename T, typename Vector, std::size_t Rows, std::size_t Vectors>
[[gnu::always_inline]] inline void block(const Product<T>& p, std::size_t row, std::size_t column) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(T);
  Vector sums[Rows * Vectors] = {};
  const T* a = p.a + row * p.a_row;
  const T* b = p.b + column;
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

template <typename T, typename Vector, std::size_t Vectors>
[[gnu::always_inline]] inline void panel(const Product<T>& p, std::size_t column) {
  std::size_t row = 0;
  for (; row + 6 <= p.rows && row + 8 != p.rows; row += 6)
    block<T, Vector, 6, Vectors>(p, row, column);
  for (; row + 4 <= p.rows; row += 4) block<T, Vector, 4, Vectors>(p, row, column);
  for (; row < p.rows; ++row) block<T, Vector, 1, Vectors>(p, row, column);
}

template <typename T, typename Vector>
[[gnu::always_inline]] inline void run(const Product<T> p) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(T);
  std::size_t column = 0;
  // A single row has too few sums to hide their latency unless it takes more columns at once.
  for (; p.rows == 1 && column + 8 * lanes <= p.columns; column += 8 * lanes)
    block<T, Vector, 1, 8>(p, 0, column);
  for (; column + lanes < p.columns; column += 2 * lanes) panel<T, Vector, 2>(p, column);
  if (column < p.columns) panel<T, Vector, 1>(p, column);
}

template <typename T, std::size_t Bytes>
struct Lanes {
  using Vector [[gnu::vector_size(Bytes)]] = T;
};

#ifdef __x86_64__
template <typename T>
[[gnu::target("avx2,fma")]] void run_avx2(const Product<T>& product) {
  run<T, typename Lanes<T, 32>::Vector>(product);
}

template <typename T>
[[gnu::target("avx512f")]] void run_avx512(const Product<T>& product) {
  run<T, typename Lanes<T, 64>::Vector>(product);
}
#endif

template <typename T>
void dispatch(MatrixView<const T> a, const PaddedMatrix<T>& b, PaddedMatrix<T>& c, bool add) {
  const Product<T> product{a.data,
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
  run<T, typename Lanes<T, 16>::Vector>(product);
}

}  // namespace

void multiply(MatrixView<const float> a, const PaddedMatrix<float>& b, PaddedMatrix<float>& c,
              bool add) {
  dispatch(a, b, c, add);
}

void multiply(MatrixView<const double> a, const PaddedMatrix<double>& b, PaddedMatrix<double>& c,
              bool add) {
  dispatch(a, b, c, add);
}

}  // namespace fluxloop
