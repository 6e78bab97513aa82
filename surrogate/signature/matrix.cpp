#include "surrogate/signature/matrix.h"

#include <algorithm>

// LAPACK stores by columns, so our lower triangle is its upper one. The last argument is the
// length of the first, as Fortran passes it.
extern "C" {
void dpotrf_(const char*, const blasint*, double*, const blasint*, blasint*, std::size_t);
void dpotri_(const char*, const blasint*, double*, const blasint*, blasint*, std::size_t);
void dpstrf_(const char*, const blasint*, double*, const blasint*, blasint*, blasint*,
             const double*, double*, blasint*, std::size_t);
}

namespace fluxloop::signature {
namespace {

blasint n(std::size_t size) {
  return static_cast<blasint>(size);
}

CBLAS_TRANSPOSE flag(bool transposed) {
  return transposed ? CblasTrans : CblasNoTrans;
}

}  // namespace

Matrix::Matrix(const hdf5::Object& group, const std::string& path) : values(group.read(path)) {
  const hdf5::Shape shape = group.child(path).shape();
  if (shape.size() != 2 || values.empty()) group.fail();
  rows = shape[0];
  columns = shape[1];
}

std::vector<double> times(const Matrix& matrix, std::span<const double> vector, bool transposed) {
  std::vector<double> result(transposed ? matrix.columns : matrix.rows);
  cblas_dgemv(CblasRowMajor, flag(transposed), n(matrix.rows), n(matrix.columns), 1,
              matrix.values.data(), n(matrix.columns), vector.data(), 1, 0, result.data(), 1);
  return result;
}

void add_gram(Matrix& sum, const Matrix& a, bool transposed) {
  cblas_dsyrk(CblasRowMajor, CblasLower, flag(transposed), n(sum.rows),
              n(transposed ? a.rows : a.columns), 1, a.values.data(), n(a.columns), 1,
              sum.values.data(), n(sum.columns));
}

bool factorise(Matrix& matrix) {
  const blasint size = n(matrix.rows);
  blasint fault = 0;
  dpotrf_("U", &size, matrix.values.data(), &size, &fault, 1);
  return fault == 0;
}

void invert(Matrix& factor) {
  const blasint size = n(factor.rows);
  blasint fault = 0;
  dpotri_("U", &size, factor.values.data(), &size, &fault, 1);
}

void solve_triangular(const Matrix& factor, MatrixView<double> b, bool transposed) {
  cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, flag(transposed), CblasNonUnit, n(b.rows),
              n(b.columns), 1, factor.values.data(), n(factor.columns), b.data, n(b.stride));
}

Matrix low_rank_root(Matrix matrix, double tolerance) {
  const blasint size = n(matrix.rows);
  double least = 0;
  for (std::size_t i = 0; i < matrix.rows; ++i) least = std::max(least, tolerance * matrix(i, i));
  std::vector<blasint> pivots(matrix.rows);
  std::vector<double> work(2 * matrix.rows);
  blasint rank = 0;
  blasint fault = 0;
  dpstrf_("U", &size, matrix.values.data(), &size, pivots.data(), &rank, &least, work.data(),
          &fault, 1);
  Matrix root(rank, matrix.rows);
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t k = 0; k < std::min(i + 1, root.rows); ++k)
      root(k, pivots[i] - 1) = matrix(i, k);
  }
  return root;
}

}  // namespace fluxloop::signature
