#pragma once

#include <vector>

#include "core/box_tree.h"
#include "core/geometry.h"

namespace fluxloop::eddy_current {

/// The vector potential in unbounded space, at fixed targets, of current elements at fixed sources
/// and of their images. Both lie on the positive side of the mirrors, and apart.
class FreeSpace {
 public:
  /// With a pruned tree and some of the sources, it gives their share of the same sum.
  FreeSpace(std::vector<Point> sources, BoxTree tree, std::vector<Point> targets,
            const Mirrors& mirrors);
  /// The tree for all the sources.
  [[nodiscard]] static BoxTree cluster(std::span<const Point> sources);

  /// From the elements in A m, to A in Wb/m. Each is as [point][component].
  [[nodiscard]] std::vector<Vector3> potential(std::span<const Vector3> elements) const;

 private:
  /// Sources that no target is near, which a small grid of proxies stands for.
  struct Cluster {
    std::span<const std::size_t> members;
    /// The shares of the grid's planes in each member, as [member][axis][plane]. Empty if the
    /// members stand for themselves.
    std::vector<double> shares;
  };

  void gather(std::size_t node, const BoxTree& targets);

  std::vector<Point> sources_;
  std::vector<Point> targets_;
  Mirrors mirrors_;
  BoxTree tree_;
  Point origin_;
  std::vector<Cluster> clusters_;
  std::array<std::vector<float>, 3> proxies_;  ///< Their coordinates, from that origin.
};

}  // namespace fluxloop::eddy_current
