#pragma once

#include <list>

#include "meshes/mesh_space.h"

namespace fluxloop {

/// Poisson's equation on a mesh for the three components of a vector, each with its own fixed
/// nodes.
class MeshPoisson {
 public:
  /// With `multigrid` it iterates in little memory, and otherwise it factorises.
  MeshPoisson(const MeshSpace& space, const std::array<std::vector<bool>, 3>& fixed,
              bool multigrid);
  ~MeshPoisson();
  MeshPoisson(const MeshPoisson&) = delete;
  MeshPoisson& operator=(const MeshPoisson&) = delete;

  /// Each component holds the load at its free nodes and the value at its fixed ones. The solution
  /// replaces that.
  void solve_in_place(const std::array<std::span<double>, 3>& values) const;

 private:
  struct System;
  std::list<System> systems_;  ///< Components with the same fixed nodes share one.
};

}  // namespace fluxloop
