#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "fem/petsc_objects.h"
#include "fem/row_map.h"

namespace fluxloop {

/// The symmetric matrices of some cells, each with `width` rows.
struct CellBlock {
  std::size_t width = 0;
  std::vector<int> rows;          ///< [cell][node]; negative for none.
  std::vector<double> triangles;  ///< The lower one of each.

  void reserve(std::size_t cells);
  /// `matrix` starts with that of the cell, whole.
  void add(std::span<const int> cell_rows, std::span<const double> matrix);
};

inline auto members_of(CellBlock& block) {
  return std::tie(block.width, block.rows, block.triangles);
}

/// One rank's rows of a symmetric matrix, and all the cells that add to them.
class MatrixRows {
 public:
  /// A Cholesky factorisation reads the `upper` triangle alone.
  MatrixRows(MPI_Comm ranks, const RowShare& share, bool upper)
      : ranks_(ranks), share_(share), upper_(upper) {}

  void add_cells(CellBlock block);
  /// Collective.
  void assemble(std::span<const double> cell_factors);
  void forget_cells() { cells_ = {}; }
  [[nodiscard]] Mat matrix() const { return matrix_; }

 private:
  /// Where a row appears among the blocks' `rows`.
  struct Use {
    std::uint32_t block = 0;
    std::uint32_t place = 0;
  };
  /// From the first assembly on, rows and columns here are labels: their places among those `met`.
  struct Cells {
    std::vector<CellBlock> blocks;
    std::vector<std::size_t> firsts{0};   ///< The number of each block's first cell.
    std::vector<PetscInt> met;            ///< Increasing.
    RowShare own;                         ///< The labels of the rank's rows.
    std::vector<std::size_t> use_starts;  ///< By own row.
    std::vector<Use> uses;
    std::vector<std::size_t> column_starts;  ///< By own row.
    std::vector<int> columns;                ///< Increasing within a row.
  };

  void label_rows();
  void find_uses();
  void find_columns();
  void create_matrix();
  [[nodiscard]] std::span<const Use> uses_of(int own_row) const;
  [[nodiscard]] std::span<const int> columns_of(int own_row) const;
  /// The rows of the cell of a use.
  [[nodiscard]] std::span<const int> cell_at(const Use& use) const;
  [[nodiscard]] int least_column(int own_row) const {
    return upper_ ? cells_.own.begin + own_row : 0;
  }

  MPI_Comm ranks_;
  RowShare share_;
  bool upper_;
  Cells cells_;
  petsc::Handle<Mat> matrix_;
};

}  // namespace fluxloop
