// The double layers need the potential's slope on each side of a shell, and act on the potential
// through the same weights. The gradient in one cell is rough. So around each corner of the shell
// it is corrected to the flux that the air's own equations give, which is accurate to second order.
//
// The shells cut the air around a corner into sectors: two on a plate, three at a junction, and one
// at a rim.
#pragma once

#include "meshes/topology.h"

namespace fluxloop::magnetostatic {

/// The volume's cell on one side of a shell's.
struct ShellSide {
  double share = 0;  ///< Of the plate's thickness.
  std::vector<std::size_t> nodes;
  std::vector<double> slopes;  ///< Their weights in the slope along the shell's normal.
  std::vector<int> sectors;    ///< Of its corners, but for those whose flux is not known.
  double outward = 0;          ///< 1 over its corners, and negative if the normal points into it.
  double area = 0;
};

inline auto members_of(ShellSide& own) {
  return std::tie(own.share, own.nodes, own.slopes, own.sectors, own.outward, own.area);
}

struct ShellSides {
  std::vector<ShellSide> sides;  ///< Two for each cell of the shells, in the order of the parts.
  /// For each part, the sectors of its cells as [cell][corner]; negative where there is none.
  std::vector<std::vector<int>> sectors;
  std::vector<double> areas;  ///< Of the shells in each sector. Every piece has all of them.
};

inline auto members_of(ShellSides& own) {
  return std::tie(own.sides, own.sectors, own.areas);
}

/// `is_steel` is by part.
[[nodiscard]] ShellSides find_shell_sides(const Mesh& mesh, const Topology& topology,
                                          const std::vector<bool>& is_steel);

}  // namespace fluxloop::magnetostatic
