#pragma once

#include <list>

#include "fem/sparse_solver.h"
#include "meshes/mesh_space.h"

namespace fluxloop {

/// Poisson's equation on a mesh for the three components of a vector, each with its own fixed
/// nodes.
class MeshPoisson {
 public:
  /// On each rank's piece of the mesh, as for a SparseSolver. Collective, like all its methods.
  MeshPoisson(const World& ranks, const LinearMethod& method, const MeshSpace& space,
              const PieceNodes& nodes, std::span<const std::vector<std::size_t>> fixed);
  ~MeshPoisson();
  MeshPoisson(const MeshPoisson&) = delete;
  MeshPoisson& operator=(const MeshPoisson&) = delete;

  /// Each component holds the load at its free nodes and the value at its fixed ones. The solution
  /// replaces that.
  void solve_in_place(const std::array<std::span<double>, 3>& values) const;
  [[nodiscard]] int most_iterations() const;

 private:
  struct System;
  std::list<System> systems_;  ///< Components with the same fixed nodes share one.
};

}  // namespace fluxloop
