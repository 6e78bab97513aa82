#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/box_tree.h"

namespace fluxloop::magnetostatic {

/// Sums the fields of many point dipoles. Seen from afar, a cluster is replaced by a few proxies at
/// the Chebyshev points of its box, by interpolation of the dipoles' kernel.
class DipoleTree {
 public:
  /// The moments of the dipoles and of all proxies, by component. They are linear in the dipoles'.
  using Moments = std::array<std::vector<double>, 3>;

  /// Within its `reach`, a dipole does not stand well for the magnetisation around it.
  DipoleTree(std::span<const Point> positions, std::span<const double> reaches);
  /// With a pruned tree and some of the dipoles, it gives their share of the same sums.
  DipoleTree(std::span<const Point> positions, std::span<const double> reaches, BoxTree tree);
  /// The tree for all the dipoles.
  [[nodiscard]] static BoxTree cluster(std::span<const Point> positions);

  [[nodiscard]] const std::vector<Point>& positions() const { return dipoles_; }
  [[nodiscard]] const std::vector<double>& reaches() const { return reaches_; }

  /// The field of some dipoles, summed one by one. Their positions are by component too.
  [[nodiscard]] static Vector3 direct_field(const Moments& positions, const Moments& moments,
                                            const Point& point);

  [[nodiscard]] Moments gather(std::span<const Vector3> dipoles) const;
  [[nodiscard]] Vector3 total(const Moments& moments) const;
  /// The sum of m . r / (4 pi r^3).
  [[nodiscard]] double potential(const Moments& moments, const Point& point) const;
  /// Minus the potential's gradient.
  [[nodiscard]] Vector3 field(const Moments& moments, const Point& point) const;
  /// The dipoles within whose reach the point lies.
  [[nodiscard]] std::vector<std::size_t> reaching(const Point& point) const;

 private:
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  /// Calls `add(range)` for the dipoles and proxies that together stand for all, seen from a point.
  template <typename Add>
  void traverse(const Point& point, Add&& add, std::size_t index = 0) const;

  BoxTree tree_;
  std::vector<Point> dipoles_;
  std::vector<double> reaches_;
  double longest_reach_;
  std::array<std::vector<double>, 3> positions_;  ///< Laid out as the moments are.
  std::vector<Range> stand_ins_;  ///< For each node, its proxies or its own dipoles.
};

}  // namespace fluxloop::magnetostatic
