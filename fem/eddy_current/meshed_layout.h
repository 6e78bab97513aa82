#pragma once

#include "fem/eddy_current/meshed_problem.h"
#include "fem/sparse_solver.h"
#include "meshes/partition.h"

namespace fluxloop::eddy_current {

/// All that the solver needs of a meshed device, or of one rank's piece of it, in terms of the
/// nodes of its space.
struct MeshedLayout {
  using Nodes = std::vector<std::size_t>;

  struct Coil {
    Vector3 axis{};
    Point centre{};
    double copies = 1;             ///< The images that continue the ring, itself included.
    double least_circulation = 0;  ///< Of a density of 1 A/m^2, if it is a closed ring.
  };
  /// What is the same in every piece.
  struct Common {
    Mirrors mirrors{};
    int conductors = 0;  ///< The bodies after these are coils.
    double unit = 1;     ///< Of the sources.
    Point centre{};
    /// Of the far coil that stands for an applied field; zero without one.
    double far_inductance = 0;
  };

  Common common;
  LinearMethod method;
  std::vector<Coil> coils;
  std::vector<std::string> coil_faults;       ///< What to say of each if it is no ring.
  std::vector<std::vector<double>> currents;  ///< Of each terminal's source; empty for none.

  std::vector<int> bodies;       ///< By cell.
  Nodes keys;                    ///< The whole space's number for each node.
  std::vector<Point> positions;  ///< By node.
  std::vector<Nodes> fixed;      ///< For each component of A.
  std::vector<Nodes> terminals;
  std::vector<Nodes> grounds;  ///< That of the conductors, and then that of each coil.
  Outline open;                ///< Towards free space; without points if there is a wall.
  BoxTree sources;             ///< With an open boundary, of the `filled_nodes`.
};

/// A layout with its space, as it travels to a rank.
struct MeshedPiece {
  Mesh mesh;
  int degree = 0;
  std::vector<std::uint32_t> node_numbers;  ///< [cell][node]
  MeshedLayout layout;
};

inline auto members_of(MeshedPiece& piece) {
  MeshedLayout& own = piece.layout;
  return std::tie(piece.mesh, piece.degree, piece.node_numbers, own.common, own.method, own.coils,
                  own.coil_faults, own.currents, own.bodies, own.keys, own.positions, own.fixed,
                  own.terminals, own.grounds, own.open, own.sources);
}

[[nodiscard]] MeshedLayout lay_out(const MeshedProblem& problem, const MeshSpace& space,
                                   const LinearMethod& method);

/// Those of the cells that are not air, increasing.
[[nodiscard]] MeshedLayout::Nodes filled_nodes(std::span<const std::uint32_t> node_numbers,
                                               std::span<const int> bodies, std::size_t count);

/// Cuts a device into pieces, each with an equal share of the air and of the bodies.
class DeviceCutter {
 public:
  /// The space must outlive this.
  DeviceCutter(const MeshSpace& space, MeshedLayout whole, std::size_t count);

  [[nodiscard]] MeshedPiece operator()(int rank);

 private:
  const MeshSpace* space_;
  MeshedLayout whole_;
  std::vector<std::vector<std::size_t>> cells_;  ///< By rank.
  std::vector<std::size_t> source_places_;       ///< By node: its place in the sources' order.
  PieceNumbers corners_;
  PieceNumbers nodes_;
};

}  // namespace fluxloop::eddy_current
