#pragma once

#include <memory>
#include <span>
#include <vector>

namespace fluxloop {

/// Cells of one kind.
struct CellBlock {
  std::vector<int> unknowns;         ///< [cell][node]; negative where the value is fixed at zero.
  std::span<const double> matrices;  ///< [cell][node][node]
};

/// A positive definite matrix that is a weighted sum of dense cell matrices, assembled and
/// factorised by PETSc. The pattern is analysed once, however often the weights change.
class SparseCholesky {
 public:
  SparseCholesky(std::size_t size, std::span<const CellBlock> blocks);
  ~SparseCholesky();
  SparseCholesky(const SparseCholesky&) = delete;
  SparseCholesky& operator=(const SparseCholesky&) = delete;

  /// Multiplies each cell's matrix by its factor. The factors run through all the blocks.
  void factorise(std::span<const double> cell_factors);
  [[nodiscard]] std::vector<double> solve(std::span<const double> load) const;

 private:
  struct Objects;
  std::unique_ptr<Objects> petsc_;
  std::vector<double> entries_;          ///< Of the upper triangle, cell by cell.
  std::vector<std::size_t> cell_sizes_;  ///< How many each cell has.
};

}  // namespace fluxloop
