#pragma once

#include "fem/magnetostatic/shell_sides.h"
#include "fem/sparse_solver.h"
#include "meshes/partition.h"
#include "meshes/steel.h"

namespace fluxloop::magnetostatic {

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
  BoxTree dipoles;  ///< Of the steel's Gauss points.
  ShellSides shells;
};

inline auto members_of(SteelLayout& own) {
  return std::tie(own.method, own.materials, own.origin, own.mesh, own.keys, own.boundary,
                  own.dipoles, own.shells);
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
