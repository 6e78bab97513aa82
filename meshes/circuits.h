#pragma once

#include "meshes/device_mesh.h"

namespace fluxloop {

/// How the conductors of a device hang together, and where their potentials are fixed.
struct Circuits {
  /// Throws InputError for a terminal or a coil through which no current can flow as it is meant.
  explicit Circuits(const DeviceMesh& device);

  /// Faces of conductors and coils on a wall or a flux-parallel mirror, apart from the terminals.
  std::vector<Side> grounded;
  /// A cell of each piece that has neither such a face nor a terminal.
  std::vector<std::size_t> floating;
  /// For each piece that has terminals but no ground, those. The first is taken as its ground.
  std::vector<std::vector<std::size_t>> closed;
};

}  // namespace fluxloop
