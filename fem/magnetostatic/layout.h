#pragma once

#include "fem/sparse_solver.h"
#include "meshes/partition.h"
#include "meshes/steel.h"

namespace fluxloop::magnetostatic {

/// The volume's cell on one side of a shell's.
struct ShellSide {
  double share = 0;  ///< Of the plate's thickness.
  std::vector<std::size_t> nodes;
  std::vector<Vector3> gradients;  ///< Their weights in that at the middle of the shell's cell.
};

inline auto members_of(ShellSide& own) {
  return std::tie(own.share, own.nodes, own.gradients);
}

/// All that the solver needs of the steel and its air, or of one rank's piece of them. Every piece
/// has every part, with or without cells.
struct SteelLayout {
  struct Material {
    int region = 0;
    bool steel = false;
  };

  LinearMethod method;
  std::vector<Material> materials;  ///< By part.
  Point origin{};                   ///< Some point of the whole mesh.
  Mesh mesh;
  std::vector<std::size_t> keys;  ///< The whole mesh's number for each node.
  Outline boundary;
  BoxTree dipoles;               ///< Of the steel's Gauss points.
  std::vector<ShellSide> sides;  ///< Two for each cell of the shells, in the order of the parts.
};

inline auto members_of(SteelLayout& own) {
  return std::tie(own.method, own.materials, own.origin, own.mesh, own.keys, own.boundary,
                  own.dipoles, own.sides);
}

/// Meshes the air if need be.
[[nodiscard]] SteelLayout lay_out(const SteelMesh& steel, double refinement,
                                  const LinearMethod& method);

/// Cuts a layout into pieces, each with an equal share of the air and of the steel.
class SteelCutter {
 public:
  SteelCutter(SteelLayout whole, std::size_t count);

  [[nodiscard]] SteelLayout operator()(int rank);

 private:
  SteelLayout whole_;
  std::vector<std::vector<std::size_t>> cells_;  ///< By rank, counted through all the parts.
  std::vector<std::size_t> dipole_places_;       ///< In the tree's order.
  std::vector<std::size_t> dipoles_per_cell_;    ///< By part.
  PieceNumbers nodes_;
};

}  // namespace fluxloop::magnetostatic
