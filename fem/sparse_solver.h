#pragma once

#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "core/space.h"
#include "parallel/world.h"

namespace fluxloop {

/// How to solve a sparse system.
struct LinearMethod {
  /// Conjugate gradients under algebraic multigrid; otherwise a factorisation, for a rank alone.
  bool multigrid = false;
  double tolerance = 1e-10;       ///< Of those, relative and in the energy norm.
  std::string prefix = "field_";  ///< Of PETSc's options.
};

inline auto members_of(LinearMethod& method) {
  return std::tie(method.multigrid, method.tolerance, method.prefix);
}

/// The nodes of a rank's piece of a mesh.
struct PieceNodes {
  std::span<const std::size_t> keys;  ///< The same on every rank that has the node.
  std::span<const Point> positions;
};

/// A positive definite matrix that is a weighted sum of dense cell matrices, and its inverse.
///
/// Each rank gives its own cells and numbers its own unknowns. Where ranks share an unknown, their
/// loads add up and each gets the whole solution. All but `add_cells` is collective.
class SparseSolver {
 public:
  /// `unknowns` are by node, counted from 0, and negative where the value is fixed. Nodes that
  /// share one have the same key.
  SparseSolver(const World& ranks, const LinearMethod& method, const PieceNodes& nodes,
               std::span<const int> unknowns);
  /// A factorisation.
  explicit SparseSolver(std::size_t size);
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

  /// Takes `count` loads in a row, such as the components of a vector. The tolerance applies to the
  /// largest.
  [[nodiscard]] std::vector<double> solve(std::span<const double> loads,
                                          std::size_t count = 1) const;
  /// Of any solve so far.
  [[nodiscard]] int most_iterations() const { return most_iterations_; }

 private:
  struct State;

  std::unique_ptr<State> state_;
  mutable int most_iterations_ = 0;
};

}  // namespace fluxloop
