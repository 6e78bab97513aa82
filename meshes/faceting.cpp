#include "meshes/faceting.h"

#include <map>

namespace fluxloop {
namespace {

/// Faces that meet at a larger angle, in rad, make a true edge.
constexpr double sharpest_facet = 0.7;
/// A smaller one is rounding.
constexpr double flattest_facet = 1e-9;

}  // namespace

// Chords of width w that meet at an angle a each cut off the area w^2 a / 12.
double volume_lost_to_facets(const VolumeMesh& mesh, std::span<const Side> surface) {
  const std::size_t corners = info(mesh.shape()).faces[0].size();
  std::map<std::pair<std::size_t, std::size_t>, Vector3> areas_by_edge;
  double lost = 0;
  for (const Side& side : surface) {
    if (mesh.is_curved(side.cell)) continue;
    const std::vector<std::size_t> nodes = mesh.nodes_on(side);
    const auto at = [&](std::size_t i) { return mesh.nodes()[nodes[i % corners]]; };
    Vector3 area = 0.5 * cross(at(2) - at(0), at(3) - at(1));
    if (dot(area, at(0) - mesh.centre_of(side.cell)) < 0) area = -1 * area;
    for (std::size_t i = 0; i < corners; ++i) {
      const auto [other, is_new] =
          areas_by_edge.try_emplace(std::minmax(nodes[i], nodes[(i + 1) % corners]), area);
      const double angle = std::atan2(norm(cross(area, other->second)), dot(area, other->second));
      if (is_new || angle < flattest_facet || angle > sharpest_facet) continue;
      const double length = norm(at(i + 1) - at(i));
      const double width =
          (corners == 3 ? 2 : 1) * std::min(norm(area), norm(other->second)) / length;
      lost += length * width * width * angle / 12;
    }
  }
  return lost;
}

}  // namespace fluxloop
