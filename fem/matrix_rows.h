#pragma once

#include <span>
#include <vector>

#include "fem/petsc_objects.h"
#include "fem/sparse_servant.h"

namespace fluxloop {

/// One rank's rows of a symmetric matrix, and all the cells that add to them.
class MatrixRows {
 public:
  /// A Cholesky factorisation reads the `upper` triangle alone.
  MatrixRows(MPI_Comm ranks, const RowShare& share, bool upper)
      : ranks_(ranks), share_(share), upper_(upper) {}

  /// Each cell is packed as `width` rows, negative for none, and its matrix's lower triangle.
  void add_cells(std::size_t width, std::string_view packed);
  /// Without factors, each is 1. Collective.
  void assemble(std::span<const double> cell_factors);
  void forget_cells() { cells_ = {}; }
  [[nodiscard]] Mat matrix() const { return matrix_; }

 private:
  struct Block {
    std::size_t width = 0;
    std::size_t first_cell = 0;
    std::vector<int> rows;  ///< [cell][node]
    std::vector<double> triangles;
  };
  /// Where a row appears among the blocks' `rows`.
  struct Use {
    std::uint32_t block = 0;
    std::uint32_t place = 0;
  };
  struct Cells {
    std::vector<Block> blocks;
    std::size_t count = 0;
    std::vector<std::size_t> use_starts;  ///< By own row.
    std::vector<Use> uses;
    std::vector<std::size_t> column_starts;  ///< By own row.
    std::vector<PetscInt> columns;           ///< Increasing within a row.
  };

  void find_uses();
  void find_columns();
  void create_matrix();
  [[nodiscard]] std::span<const Use> uses_of(int own_row) const;
  [[nodiscard]] std::span<const PetscInt> columns_of(int own_row) const;
  /// The rows of the cell of a use.
  [[nodiscard]] std::span<const int> cell_at(const Use& use) const;
  [[nodiscard]] int least_column(int own_row) const { return upper_ ? share_.begin + own_row : 0; }

  MPI_Comm ranks_;
  RowShare share_;
  bool upper_;
  Cells cells_;
  petsc::Handle<Mat> matrix_;
};

}  // namespace fluxloop
