#pragma once

#include "core/distributed.h"

namespace fluxloop {

/// The first byte of what a SparseSolver asks of a rank. A number that names the solver follows,
/// and then the arguments of the method of MatrixRows or RowSolver that does the work.
struct SparseOrder {
  enum : char { create, add_cells, assemble, assemble_once, solve, destroy };
};

/// The rows of a matrix that one rank holds.
struct RowShare {
  int begin = 0;
  int end = 0;
  int total = 0;

  [[nodiscard]] int size() const { return end - begin; }
  [[nodiscard]] bool holds(int row) const { return row >= begin && row < end; }
};

/// Keeps this rank's part of each of the leader's SparseSolvers.
[[nodiscard]] Servant make_sparse_servant(const World& members);

/// This rank's options for PETSc. The ranks of a team must agree on them, and a launcher need not
/// give each the same environment.
[[nodiscard]] std::string petsc_options();

}  // namespace fluxloop
