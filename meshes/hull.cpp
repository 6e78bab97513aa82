#include "meshes/hull.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.h"

namespace fluxloop {
namespace {

constexpr double pi = std::numbers::pi;
double env(const char* n, double d) {
  return std::getenv(n) ? std::atof(std::getenv(n)) : d;
}
const double cells_around = env("N", 14);
const double elongation = env("EL", 2);

struct Hull {
  double length = 80;
  double radius = 4;
  double bow_length = 10;
  double stern_length = 20;

  /// Moves a point onto the surface, along the ray from the axis or from the centre of its end.
  [[nodiscard]] Point project(const Point& point) const {
    const double x = std::clamp(point[0], stern_length - length / 2, length / 2 - bow_length);
    const double along = (point[0] - x) / (point[0] > x ? bow_length : stern_length);
    const Point centre{x, 0, 0};
    return centre +
           (1 / std::hypot(along, point[1] / radius, point[2] / radius)) * (point - centre);
  }
};

/// A circle of nodes on the surface.
struct Ring {
  double x;
  double radius;
  std::size_t count;
};

/// The rings of one end, from its tip to just before the cylinder; x counts from the tip.
std::vector<Ring> end_rings(double length, double radius, double size) {
  constexpr int steps = 2000;
  std::vector<Ring> fine;
  std::vector<double> cells{0};
  for (int i = 0; i <= steps; ++i) {
    const double angle = pi / 2 * i / steps;
    const Ring ring{length * (1 - std::cos(angle)), radius * std::sin(angle), 0};
    // Cells shrink where the outline or the circle bends tightly.
    const double bend =
        std::pow(std::hypot(length * std::sin(angle), radius * std::cos(angle)), 3) /
        (length * radius);
    const double across =
        size * std::clamp(std::sqrt(std::min(bend, ring.radius + 0.2 * radius) / radius), 0.1, 1.0);
    if (i > 0)
      cells.push_back(cells.back() + std::hypot((ring.x - fine.back().x) / elongation,
                                                ring.radius - fine.back().radius) /
                                         across);
    fine.push_back(
        {ring.x, ring.radius,
         i == 0 ? 1 : std::max<std::size_t>(6, std::lround(2 * pi * ring.radius / across))});
  }
  std::vector<Ring> rings;
  const int count = std::max(2, static_cast<int>(std::ceil(cells.back())));
  for (int i = 0; i < count; ++i)
    rings.push_back(
        fine[std::ranges::lower_bound(cells, cells.back() * i / count) - cells.begin()]);
  return rings;
}

std::vector<Ring> all_rings(const Hull& hull, double refinement) {
  const std::size_t around = std::max<std::size_t>(6, std::lround(cells_around * refinement));
  const double size = 2 * pi * hull.radius / static_cast<double>(around);
  std::vector<Ring> rings = end_rings(hull.stern_length, hull.radius, size);
  for (Ring& ring : rings) ring.x -= hull.length / 2;
  const double middle = hull.length - hull.stern_length - hull.bow_length;
  const int count = static_cast<int>(std::ceil(middle / (elongation * size) - 0.01));
  for (int i = 0; i <= count; ++i) {
    rings.push_back({hull.stern_length - hull.length / 2 + middle * i / std::max(count, 1),
                     hull.radius, around});
  }
  const std::vector<Ring> bow = end_rings(hull.bow_length, hull.radius, size);
  for (auto ring = bow.rbegin(); ring != bow.rend(); ++ring)
    rings.push_back({hull.length / 2 - ring->x, ring->radius, ring->count});
  return rings;
}

Mesh mesh_plating(const Hull& hull, double refinement) {
  const std::vector<Ring> rings = all_rings(hull, refinement);
  // Every other ring is turned by half a cell.
  const auto turns = [&](std::size_t ring, std::size_t node) {
    return (static_cast<double>(node) + (ring % 2 == 0 ? 0 : 0.5)) /
           static_cast<double>(rings[ring].count);
  };
  Mesh mesh{.source = "the built-in hull", .elongation = elongation};
  std::vector<std::size_t> first;
  for (std::size_t ring = 0; ring < rings.size(); ++ring) {
    first.push_back(mesh.nodes.size());
    for (std::size_t node = 0; node < rings[ring].count; ++node) {
      const double angle = 2 * pi * turns(ring, node);
      mesh.nodes.push_back({rings[ring].x, rings[ring].radius * std::cos(angle),
                            rings[ring].radius * std::sin(angle)});
    }
  }
  MeshBuilder builder(mesh);
  const auto node = [&](std::size_t ring, std::size_t index) {
    return first[ring] + index % rings[ring].count;
  };
  const auto edges = [&](std::size_t ring) {
    return rings[ring].count > 1 ? rings[ring].count : 0;
  };
  for (std::size_t a = 0, b = 1; b < rings.size(); ++a, ++b) {
    for (std::size_t i = 0, j = 0; i < edges(a) || j < edges(b);) {
      const bool step_a = j == edges(b) || (i < edges(a) && turns(a, i) + turns(a, i + 1) <
                                                                turns(b, j) + turns(b, j + 1));
      builder.add("hull", Shape::triangle,
                  std::array{node(a, i), node(b, j), step_a ? node(a, i + 1) : node(b, j + 1)});
      ++(step_a ? i : j);
    }
  }
  for (Point& point : mesh.nodes) point = hull.project(point);
  return mesh;
}

}  // namespace

std::shared_ptr<const Mesh> read_hull(Section& mesh, double refinement) {
  Hull hull;
  const auto length = [&](const std::string& key, double& value, std::string_view doc) {
    mesh.add(key, value, {.unit = "m", .minimum = 1e-6, .maximum = 1e4, .doc = doc});
  };
  length("length", hull.length, "Of the hull, along x, with its middle at the origin.");
  length("radius", hull.radius, "Of the hull's cylinder, to the middle of the plate.");
  length("bow_length", hull.bow_length, "Of the half-ellipsoid at positive x.");
  length("stern_length", hull.stern_length, "Of the half-ellipsoid at negative x.");
  if (hull.bow_length + hull.stern_length > hull.length * (1 + 1e-12)) {
    mesh.fail("length",
              "the bow and the stern overlap. Lengthen the hull, or shorten mesh.bow_length and "
              "mesh.stern_length.");
  }
  if (hull.length > 1000 * hull.radius ||
      hull.radius > 5 * std::min(hull.bow_length, hull.stern_length)) {
    mesh.fail("radius",
              "it must lie between a thousandth of mesh.length and five times the shorter end. A "
              "bare number is in m.");
  }
  const std::string key = fmt::format("hull {} {} {} {} {}", hull.length, hull.radius,
                                      hull.bow_length, hull.stern_length, refinement);
  return mesh.files().get<Mesh>(key, [&] { return mesh_plating(hull, refinement); });
}

}  // namespace fluxloop
