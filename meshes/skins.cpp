#include "meshes/skins.h"

namespace fluxloop {
namespace {

/// Further bodies share the features of these.
constexpr std::size_t most_skins = 8;

double distance_to(const std::array<Point, 3>& corners, const Point& point) {
  const Vector3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  double nearest = INFINITY;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector3 edge = corners[(i + 1) % 3] - corners[i];
    const Vector3 offset = point - corners[i];
    if (dot(cross(edge, offset), normal) >= 0) continue;
    nearest = std::min(
        nearest, norm(offset - std::clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0) * edge));
  }
  return std::isinf(nearest) ? std::abs(dot(point - corners[0], normal)) / norm(normal) : nearest;
}

}  // namespace

Skins::Skins(const DeviceMesh& device)
    : depths_(1), skins_(std::min(device.body_count(), most_skins)) {
  const VolumeMesh& volumes = *device.volumes;
  const bool simplex = volumes.shape() == Shape::tetrahedron;
  for (std::size_t body = 1; body <= device.body_count(); ++body) {
    double area = 0;
    double volume = 0;
    for (const Side& side : device.surfaces[body]) {
      const std::vector<std::size_t> nodes = volumes.nodes_on(side);
      for (std::size_t last = 2; last < (simplex ? 3U : 4U); ++last) {
        const auto& [a, b, c] = skins_[(body - 1) % most_skins].triangles.emplace_back(
            Triangle{volumes.nodes()[nodes[0]], volumes.nodes()[nodes[last - 1]],
                     volumes.nodes()[nodes[last]]});
        area += norm(cross(b - a, c - a)) / 2;
      }
      volume += (simplex ? 3 : 1) * volumes.volume_of(side.cell);
    }
    depths_.push_back(area > 0 ? volume / area : 0);
  }
  for (std::size_t i = 0; i < skins_.size(); ++i) skins_[i].first_body = i + 1;
  std::erase_if(skins_, [](const Skin& skin) { return skin.triangles.empty(); });
}

Point Skins::draw(Random& random) const {
  const auto& triangles = skins_[random.below(skins_.size())].triangles;
  const auto& [a, b, c] = triangles[random.below(triangles.size())];
  const double across = std::sqrt(random.uniform());
  return a + across * (b - a + random.uniform() * (c - b));
}

// B has a kink at each surface, and decays into a body and more slowly away from it.
void Skins::add_features(const Point& point, std::size_t body, double length,
                         std::vector<float>& features) const {
  std::call_once(built_, [this] {
    for (const Skin& skin : skins_) {
      std::vector<Box> boxes;
      for (const Triangle& triangle : skin.triangles) boxes.push_back(bounding_box(triangle));
      trees_.emplace_back(boxes, 4);
    }
  });
  for (std::size_t index = 0; index < skins_.size(); ++index) {
    const Skin& skin = skins_[index];
    double distance = INFINITY;
    trees_[index].near(point, distance, [&](std::size_t i) {
      distance = std::min(distance, distance_to(skin.triangles[i], point));
    });
    const double depth = distance / length;
    const double sign = body > 0 && (body - skin.first_body) % most_skins == 0 ? -1 : 1;
    for (const double value : {sign * std::tanh(depth), std::exp(-depth), 1 / (1 + depth / 4)})
      features.push_back(static_cast<float>(value));
  }
}

}  // namespace fluxloop
