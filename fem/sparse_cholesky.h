#pragma once

#include <memory>
#include <span>
#include <vector>

namespace fluxloop {

/// A positive definite matrix that is a sum of dense cell matrices, assembled and factorised by
/// PETSc. The pattern is analysed once, however often the values change.
class SparseCholesky {
 public:
  /// `cell_unknowns` holds `per_cell` indices for each cell; a negative one is fixed at zero.
  SparseCholesky(std::size_t size, std::span<const int> cell_unknowns, std::size_t per_cell);
  ~SparseCholesky();
  SparseCholesky(const SparseCholesky&) = delete;
  SparseCholesky& operator=(const SparseCholesky&) = delete;

  /// `cell_matrices` is [cell][row][column].
  void factorise(std::span<const double> cell_matrices);
  [[nodiscard]] std::vector<double> solve(std::span<const double> load) const;

 private:
  struct Objects;
  std::unique_ptr<Objects> petsc_;
};

}  // namespace fluxloop
