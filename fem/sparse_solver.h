#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/space.h"

namespace fluxloop {

class Team;

/// How to solve a sparse system.
struct LinearMethod {
  /// Conjugate gradients under algebraic multigrid; otherwise one rank factorises.
  bool multigrid = false;
  double tolerance = 1e-10;       ///< Of those, relative and in the energy norm.
  Team* team = nullptr;           ///< It shares the rows for multigrid, and outlives the solver.
  std::string prefix = "field_";  ///< Of PETSc's options.
};

/// A positive definite matrix that is a weighted sum of dense cell matrices, and its inverse. Each
/// rank of the team keeps the cells that touch its rows.
class SparseSolver {
 public:
  /// Multigrid needs the `places` of the unknowns, to give each rank some that lie together.
  SparseSolver(std::size_t size, const LinearMethod& method = {},
               std::span<const Point> places = {});
  ~SparseSolver();
  SparseSolver(const SparseSolver&) = delete;
  SparseSolver& operator=(const SparseSolver&) = delete;

  /// Cells of one kind, before any assembly. `unknowns` are as [cell][node], and negative where the
  /// value is fixed at zero. `matrices` are symmetric, as [cell][node][node].
  void add_cells(std::span<const int> unknowns, std::span<const double> matrices);
  /// Multiplies each cell's matrix by its factor. The pattern is analysed once, however often these
  /// change.
  void assemble(std::span<const double> cell_factors);
  /// With factors of 1 for good, which frees the cells' memory.
  void assemble_once();

  /// Takes one load or several in a row, such as the components of a vector. The tolerance applies
  /// to the largest.
  [[nodiscard]] std::vector<double> solve(std::span<const double> loads) const;
  /// Of any solve so far.
  [[nodiscard]] int most_iterations() const { return most_iterations_; }

 private:
  /// The start of a request for each rank.
  [[nodiscard]] std::vector<std::string> requests(char order) const;
  /// Adds the next cell to the request of each rank that holds one of its rows.
  void pack_cell(std::span<const int> rows, std::span<const double> matrix,
                 std::vector<std::string>& asked);

  std::unique_ptr<Team> alone_;
  Team* team_;
  std::vector<int> rows_;      ///< Of each unknown.
  std::vector<int> unknowns_;  ///< In each row.
  std::vector<int> starts_;    ///< The first row of each rank, and the end of the last one's.
  std::vector<std::vector<std::uint32_t>> cells_of_;  ///< By rank.
  std::uint32_t cell_count_ = 0;
  mutable int most_iterations_ = 0;
};

}  // namespace fluxloop
