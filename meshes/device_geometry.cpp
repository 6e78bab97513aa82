#include "meshes/device_geometry.h"

#include "core/error.h"
#include "meshes/faceting.h"

namespace fluxloop {
namespace {

/// Further bodies share the features of these.
constexpr std::size_t most_skins = 8;
constexpr double most_lost_to_facets = 0.005;
/// In the device's widths. Nearer than this, a wall changes its field by percents.
constexpr double nearest_wall = 1.5;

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

DeviceGeometry::DeviceGeometry(const Mesh& mesh, DevicePlan plan)
    : device_(mesh, std::move(plan)),
      circuits_(device_),
      extent_(device_.whole_box(1)),
      depths_(1),
      skins_(std::min(device_.body_count(), most_skins)) {
  const VolumeMesh& volumes = *device_.volumes;
  const bool simplex = volumes.shape() == Shape::tetrahedron;
  for (std::size_t body = 1; body <= device_.body_count(); ++body) {
    extent_ = unfold(extent_.joined(device_.whole_box(body)), mirrors());
    double area = 0;
    double volume = 0;
    for (const Side& side : device_.surfaces[body]) {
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
  for (Skin& skin : skins_) {
    std::vector<Box> boxes;
    for (const Triangle& triangle : skin.triangles) boxes.push_back(bounding_box(triangle));
    skin.tree.emplace(boxes, 4);
  }
  for (std::size_t cell = 0; cell < volumes.size(); ++cell) {
    if (device_.bodies[cell] > 0) filled_.push_back(cell);
  }
  look_for_doubts();
}

void DeviceGeometry::look_for_doubts() {
  for (int body = 1; std::cmp_less_equal(body, device_.body_count()); ++body) {
    const double lost =
        volume_lost_to_facets(*device_.volumes, device_.surfaces[body]) * count_images(mirrors());
    if (lost == 0 || lost <= most_lost_to_facets * volume(body)) continue;
    warnings_.push_back(fmt::format(
        "\"{}\" has flat facets. If it is meant to be round, they misplace about {:.2g} % of its "
        "volume, which no estimate of the error includes. Mesh it with Mesh.ElementOrder = 2.",
        device_.name_of(body), 100 * lost / volume(body)));
  }
  if (device_.walled_by.empty()) return;
  double gap = INFINITY;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const double own :
         {extent_.low[axis] - domain().low[axis], domain().high[axis] - extent_.high[axis]})
      gap = own > 1e-6 * extent_.diagonal() ? std::min(gap, own) : gap;
  }
  if (gap >= nearest_wall * extent_.size(extent_.axes_by_size()[1])) return;
  warnings_.push_back(fmt::format(
      "the outer boundary is a perfectly conducting wall, and at {:.2g} mm from the device it "
      "weakens the field. Unless it stands for a shield, make the air box larger.",
      1e3 * gap));
}

Box DeviceGeometry::surroundings() const {
  return extent_.padded(extent_.size(extent_.axes_by_size()[1]) / 3).clipped(domain());
}

std::vector<std::string> DeviceGeometry::regions() const {
  std::vector<std::string> names = device_.plan.conductors;
  names.insert(names.begin(), "air");
  return names;
}

int DeviceGeometry::region_at(const Point& point) const {
  const int body = device_.body_at(fold(point, mirrors()).point).value_or(0);
  return body <= std::ssize(device_.plan.conductors) ? body : 0;
}

double DeviceGeometry::volume(int region) const {
  double sum = 0;
  for (const std::size_t cell : device_.cells_of(region)) sum += device_.volumes->volume_of(cell);
  return sum * count_images(mirrors());
}

// Each cell is as likely as any other, which favours the places that the mesh's maker did.
Point DeviceGeometry::draw_near_material(Random& random, double spread) const {
  Point point{};
  if (skins_.empty() || random.uniform() < 0.5) {
    const std::size_t cell = filled_[random.below(filled_.size())];
    point = device_.volumes->centre_of(cell);
    spread = std::cbrt(device_.volumes->volume_of(cell)) / 2;
  } else {
    const auto& triangles = skins_[random.below(skins_.size())].triangles;
    const auto& [a, b, c] = triangles[random.below(triangles.size())];
    const double across = std::sqrt(random.uniform());
    point = a + across * (b - a + random.uniform() * (c - b));
    spread = std::min(spread, extent_.diagonal() / 20);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    point[axis] += spread * random.normal();
    if (mirrors()[axis] != Mirror::none && random.uniform() < 0.5) point[axis] *= -1;
  }
  return point;
}

std::optional<std::string> DeviceGeometry::objection(const Point& point) const {
  if (device_.body_at(fold(point, mirrors()).point)) return std::nullopt;
  return "lies outside the mesh";
}

// B has a kink at each surface, and decays into a body and more slowly away from it.
void DeviceGeometry::add_features(const Point& folded, double length,
                                  std::vector<float>& features) const {
  const Box reach = surroundings().clipped(device_.volumes->bounds());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    features.push_back(static_cast<float>(
        std::asinh(3 * (folded[axis] - reach.centre()[axis]) / reach.size(axis))));
  }
  const std::size_t body = device_.body_at(folded).value_or(0);
  for (const Skin& skin : skins_) {
    double distance = INFINITY;
    skin.tree.value().near(folded, distance, [&](std::size_t i) {
      distance = std::min(distance, distance_to(skin.triangles[i], folded));
    });
    const double depth = distance / length;
    const double sign = body > 0 && (body - skin.first_body) % most_skins == 0 ? -1 : 1;
    for (const double value : {sign * std::tanh(depth), std::exp(-depth), 1 / (1 + depth / 4)})
      features.push_back(static_cast<float>(value));
  }
}

}  // namespace fluxloop
