#pragma once

#include <memory>
#include <span>

#include "fem/discretisation.h"

namespace fluxloop {

/// Solves a scalar Poisson problem on a whole grid. At least one face must be fixed.
class LaplaceInverse {
 public:
  virtual ~LaplaceInverse() = default;

  /// Replaces a load, given at every node, with the solution.
  virtual void solve_in_place(std::span<double> values) = 0;
};

/// Assembles the matrix and factorises it. It makes no use of the grid's structure.
[[nodiscard]] std::unique_ptr<LaplaceInverse> factorise_laplacian(const Discretisation& grid,
                                                                  const FixedFaces& fixed);

/// Gives the same solution from the eigenfunctions along each axis, with no matrix at all.
[[nodiscard]] std::unique_ptr<LaplaceInverse> diagonalise_laplacian(const Discretisation& grid,
                                                                    const FixedFaces& fixed);

}  // namespace fluxloop
