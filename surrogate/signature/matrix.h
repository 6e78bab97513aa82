#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/gemm.h"
#include "core/hdf5.h"
#include "core/vectors.h"

namespace fluxloop::signature {

/// A dense matrix, stored row by row.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}
  Matrix(const hdf5::Object& group, const std::string& path);

  void save(const hdf5::Object& group, const std::string& path) const {
    group.write(path, values, {rows, columns});
  }

  [[nodiscard]] double& operator()(std::size_t i, std::size_t j) { return values[i * columns + j]; }
  [[nodiscard]] double operator()(std::size_t i, std::size_t j) const {
    return values[i * columns + j];
  }
  [[nodiscard]] std::span<double> row(std::size_t i) {
    return std::span(values).subspan(i * columns, columns);
  }
  [[nodiscard]] std::span<const double> row(std::size_t i) const {
    return std::span(values).subspan(i * columns, columns);
  }
  [[nodiscard]] MatrixView<double> view() { return {values.data(), rows, columns}; }
  [[nodiscard]] MatrixView<const double> view() const { return {values.data(), rows, columns}; }

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;
};

template <typename A, typename B>
[[nodiscard]] Matrix product(MatrixView<A> a, MatrixView<B> b) {
  Matrix result(a.rows, b.columns);
  multiply(a, b, result.view());
  return result;
}

/// The matrix, or its transpose, times a vector.
[[nodiscard]] std::vector<double> times(const Matrix& matrix, std::span<const double> vector,
                                        bool transposed = false);

// A symmetric matrix is held in its lower triangle.

/// sum += a a', or a' a if `transposed`.
void add_gram(Matrix& sum, const Matrix& a, bool transposed = false);
/// Replaces a symmetric matrix with L, where it is L L'. False if it is not positive definite.
[[nodiscard]] bool factorise(Matrix& matrix);
/// Replaces that L with the inverse of L L'.
void invert(Matrix& factor);
/// Replaces b with the inverse of L, or of its transpose, times b.
void solve_triangular(const Matrix& factor, MatrixView<double> b, bool transposed = false);
/// An R with as few rows as will do, such that R' R is the semidefinite matrix to within
/// `tolerance` of its largest entry.
[[nodiscard]] Matrix low_rank_root(Matrix matrix, double tolerance);

}  // namespace fluxloop::signature
