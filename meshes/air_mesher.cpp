#include "meshes/air_mesher.h"

#include <gmsh.h>

#include <clocale>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>

#include "core/box_tree.h"
#include "core/error.h"
#include "meshes/topology.h"

namespace fluxloop {
namespace {

constexpr double growth_rate = 0.4;
/// The size of the cells at the plating, against the plating's own. Gmsh makes them larger than
/// asked.
constexpr double first_size = 0.5;
/// The ball's radius over that of the plating. The solver makes up for the space beyond it.
constexpr double ball_size = 2;

/// The plating as triangles, with the nodes that coincide joined and the others dropped.
/// The `corners` come first among the nodes.
struct Plating {
  explicit Plating(const Mesh& given) : mesh{given.source} {
    std::vector<std::pair<const Part*, std::array<std::size_t, 6>>> triangles;

    for (const Part& part : given.parts) {
      for (std::size_t index = 0; part.is_surface() && index < part.size(); ++index) {
        const auto n = part.cell(index);
        if (part.shape == Shape::triangle) {
          triangles.push_back({&part, {n[0], n[1], n[2], n[3], n[4], n[5]}});
        } else {
          triangles.push_back({&part, {n[0], n[1], n[2], n[4], n[5], n[8]}});
          triangles.push_back({&part, {n[0], n[2], n[3], n[8], n[6], n[7]}});
        }
      }
    }
    const double grain = 1e-9 * bounding_box(given.nodes).diagonal();
    std::map<Point, std::size_t> numbers;

    for (const std::size_t first : {0, 3}) {
      for (auto& [part, nodes] : triangles) {
        for (std::size_t& node : std::span(nodes).subspan(first, 3)) {
          const Point point = given.nodes[node];
          const Point place{std::round(point[0] / grain), std::round(point[1] / grain),
                            std::round(point[2] / grain)};
          node = numbers.try_emplace(place, mesh.nodes.size()).first->second;
          if (node == mesh.nodes.size()) mesh.nodes.push_back(point);
        }
      }
      if (first == 0) corners = mesh.nodes.size();
    }
    for (const auto& [part, nodes] : triangles) builder.add(part->name, Shape::triangle, nodes);
  }

  Mesh mesh;
  MeshBuilder builder{mesh};
  std::size_t corners = 0;
};

/// The size that cells should have: that of the plating nearby, plus a share of the distance.
class CellSizes {
 public:
  CellSizes(std::span<const Point> points, std::span<const std::size_t> triangles, double growth)
      : points_(points), sizes_(points.size()), growth_(growth), tree_(points, 8) {
    std::vector<int> edges(points.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      sizes_[triangles[i]] +=
          norm(points[triangles[i]] - points[triangles[i - i % 3 + (i + 1) % 3]]);
      ++edges[triangles[i]];
    }
    for (std::size_t i = 0; i < sizes_.size(); ++i) sizes_[i] /= edges[i];
  }

  [[nodiscard]] double at(const Point& point) const {
    double distance = std::numeric_limits<double>::infinity();
    std::size_t nearest = 0;
    tree_.near(point, distance, [&](std::size_t i) {
      if (norm(point - points_[i]) >= distance) return;
      distance = norm(point - points_[i]);
      nearest = i;
    });
    return first_size * sizes_[nearest] + growth_ * distance;
  }

 private:
  std::span<const Point> points_;
  std::vector<double> sizes_;
  double growth_;
  BoxTree tree_;
};

/// Gmsh sets the locale of the whole process, which this restores.
class GmshSession {
 public:
  GmshSession() {
    gmsh::initialize(0, nullptr, false);
    for (const auto& [name, value] :
         std::map<std::string, double>{{"General.Terminal", 0},
                                       {"General.NumThreads", 1},
                                       {"Mesh.Renumber", 0},
                                       {"Mesh.MeshSizeExtendFromBoundary", 0},
                                       {"Mesh.OptimizeThreshold", 0.4}}) {
      gmsh::option::setNumber(name, value);
    }
  }
  ~GmshSession() {
    gmsh::finalize();
    std::setlocale(LC_ALL, locale_.c_str());
  }
  GmshSession(const GmshSession&) = delete;
  GmshSession& operator=(const GmshSession&) = delete;

 private:
  std::string locale_ = std::setlocale(LC_ALL, nullptr);
};

/// Fills a ball around triangles that lie within the unit sphere. Returns the tetrahedra's corners,
/// and appends the new ones to `points`.
std::vector<std::size_t> fill_ball(std::vector<Point>& points, std::vector<std::size_t> triangles,
                                   double growth) {
  namespace model = gmsh::model;
  const std::vector<Point> given = points;
  const CellSizes sizes(given, triangles, growth);
  const GmshSession session;
  const int ball = model::occ::addSphere(0, 0, 0, ball_size);
  model::occ::synchronize();
  const int surface = model::addDiscreteEntity(2);
  std::vector<std::size_t> tags(given.size());
  std::iota(tags.begin(), tags.end(), 1);
  std::vector<double> coordinates;
  for (const Point& point : given)
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  model::mesh::addNodes(2, surface, tags, coordinates);
  for (std::size_t& node : triangles) ++node;
  model::mesh::addElementsByType(surface, model::mesh::getElementType("triangle", 1), {},
                                 triangles);
  model::mesh::embed(2, {surface}, 3, ball);
  model::mesh::setSizeCallback([&](int, int, double x, double y, double z, auto...) {
    return sizes.at({x, y, z});
  });
  model::mesh::generate(3);

  std::vector<double> unused;
  model::mesh::getNodes(tags, coordinates, unused);
  std::unordered_map<std::size_t, std::size_t> numbers;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    numbers[tags[i]] = tags[i] <= given.size() ? tags[i] - 1 : points.size();
    if (tags[i] > given.size())
      points.push_back({coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]});
  }
  std::vector<std::size_t> cells;
  std::vector<std::size_t> corners;
  model::mesh::getElementsByType(model::mesh::getElementType("tetrahedron", 1), cells, corners);
  for (std::size_t& corner : corners) corner = numbers.at(corner);
  return corners;
}

[[noreturn]] void refuse(const Mesh& mesh) {
  throw InputError(
      "{}: Gmsh cannot mesh the air around these surfaces. Plates must not overlap, and must "
      "share their nodes where they meet: join them with BooleanFragments.",
      mesh.source);
}

}  // namespace

Mesh with_air(const Mesh& plating, double refinement) {
  // Gmsh has one model for the whole program.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Plating joined(plating);
  Mesh& mesh = joined.mesh;
  // Gmsh's tolerances suit a copy of unit size.
  std::vector<Point> points(mesh.nodes.begin(),
                            mesh.nodes.begin() + static_cast<std::ptrdiff_t>(joined.corners));

  const Box bounds = bounding_box(points);
  for (Point& point : points) point = (2 / bounds.diagonal()) * (point - bounds.centre());
  std::vector<std::size_t> triangles;
  for (const Part& part : mesh.parts) {
    for (std::size_t i = 0; i < part.size(); ++i)
      triangles.insert(triangles.end(), part.cell(i).begin(), part.cell(i).begin() + 3);
  }

  std::vector<std::size_t> corners;
  try {
    corners = fill_ball(points, std::move(triangles), growth_rate / refinement);
  } catch (...) {  // Gmsh throws strings as well as exceptions.
    refuse(plating);
  }
  const std::size_t shift = mesh.nodes.size() - joined.corners;
  for (const Point& point : std::span(points).subspan(joined.corners)) {
    mesh.nodes.push_back(bounds.centre() + (bounds.diagonal() / 2) * point);
  }
  for (std::size_t& corner : corners) corner += corner < joined.corners ? 0 : shift;
  for (std::size_t i = 0; i < corners.size(); i += 4)
    joined.builder.add("air", Shape::tetrahedron, std::span(corners).subspan(i, 4));

  const Topology topology(mesh);
  for (const Part& part : mesh.parts) {
    for (std::size_t i = 0; part.is_surface() && i < part.size(); ++i) {
      if (topology.under(part, i).size() != 2) refuse(plating);
    }
  }
  return std::move(mesh);
}

}  // namespace fluxloop
