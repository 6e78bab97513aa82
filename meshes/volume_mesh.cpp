#include "meshes/volume_mesh.h"

#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "meshes/topology.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_nodes = 27;
constexpr std::size_t cells_in_a_leaf = 16;
/// The share of the cells that may fold over.
constexpr double most_folded = 0.02;

Shape shape_of(const Mesh& mesh) {
  std::optional<Shape> shape;
  for (const Part& part : mesh.parts) {
    if (part.is_surface()) continue;
    if (shape && shape != part.shape)
      throw InputError("{}: it has both tetrahedra and hexahedra. Mesh it with one kind.",
                       mesh.source);
    shape = part.shape;
  }
  return shape.value();
}

}  // namespace

VolumeMesh::VolumeMesh(const Mesh& mesh)
    : nodes_(mesh.nodes),
      cells_{"", shape_of(mesh)},
      element_(LagrangeElement::of_mesh(shape(), 2)),
      centre_((shape() == Shape::tetrahedron ? 0.25 : 0.5) * Point{1, 1, 1}),
      middle_(shapes_at(centre_)) {
  for (const Part& part : mesh.parts) {
    starts_.push_back(size());
    if (!part.is_surface())
      cells_.nodes.insert(cells_.nodes.end(), part.nodes.begin(), part.nodes.end());
  }
  if (size() > 0) bounds_ = mesh.box_of(cells_.nodes);
  straighten(mesh.source);
}

double VolumeMesh::bulge_of(std::size_t index) const {
  const auto own = cell(index);
  const ShapeInfo& kind = info(shape());
  double square = 0;
  for (std::size_t i = kind.corners.size(); i < own.size(); ++i) {
    Vector3 sum{};
    for (const int corner : kind.parents[i]) sum = sum + (nodes_[own[corner]] - nodes_[own[i]]);
    square = std::max(square, dot(sum, sum));
  }
  return std::sqrt(square) / 2;
}

bool VolumeMesh::is_curved(std::size_t index) const {
  return bulge_of(index) > 5e-7 * norm(nodes_[cell(index)[1]] - nodes_[cell(index)[0]]);
}

// The test stays clear of the corners, at which a sound cell on a smooth surface may be flat.
std::vector<std::size_t> VolumeMesh::folded_cells() const {
  std::vector<std::vector<double>> tests;
  for (const Point& place : element_.places())
    tests.push_back(shapes_at(centre_ + 0.9 * (place - centre_)));
  std::vector<std::size_t> folded;
  for (std::size_t index = 0; index < size(); ++index) {
    if (shape() == Shape::tetrahedron && !is_curved(index)) continue;
    const double middle = map(index, middle_).second.determinant;
    if (std::ranges::any_of(tests, [&](const auto& shapes) {
          return !(map(index, shapes).second.determinant / middle > 0);
        }))
      folded.push_back(index);
  }
  return folded;
}

void VolumeMesh::straighten(const std::string& source) {
  for (int round = 0;; ++round) {
    const std::vector<std::size_t> folded = folded_cells();
    if (folded.empty()) return;
    if (round == 10 || std::cmp_greater(folded.size(), 2 + std::lround(most_folded * size()))) {
      throw InputError(
          "{}: it has inverted cells, one of them at {}. Mesh it more finely where it curves, or "
          "with Mesh.HighOrderOptimize = 1.",
          source, describe(centre_of(folded.front())));
    }
    for (const std::size_t index : folded) {
      std::vector<Point> own;
      for (const std::size_t node : cell(index)) own.push_back(nodes_[node]);
      for (std::size_t i = 0; i < own.size(); ++i)
        nodes_[cell(index)[i]] = mean_of(own, info(shape()).parents[i]);
    }
  }
}

std::vector<std::size_t> VolumeMesh::nodes_on(const Side& side) const {
  const ShapeInfo& kind = info(shape());
  const auto own = cell(side.cell);
  std::vector<std::size_t> result;
  for (const int corner : kind.faces[side.side]) result.push_back(own[corner]);
  for (std::size_t i = kind.corners.size(); i < own.size(); ++i) {
    if (kind.lies_on(side.side, i)) result.push_back(own[i]);
  }
  return result;
}

std::vector<double> VolumeMesh::shapes_at(const Point& place) const {
  std::vector<double> shapes(4 * element_.size());
  element_.evaluate(place, shapes);
  return shapes;
}

std::pair<Point, Jacobian> VolumeMesh::map(std::size_t index,
                                           std::span<const double> shapes) const {
  const auto own = cell(index);
  std::array<Point, most_nodes> points;
  Point position{};
  for (std::size_t i = 0; i < own.size(); ++i) {
    points[i] = nodes_[own[i]];
    position = position + shapes[i] * points[i];
  }
  return {position, Jacobian(std::span(points).first(own.size()), shapes.subspan(own.size()))};
}

std::pair<Point, Jacobian> VolumeMesh::place_of(std::size_t index, const Point& point) const {
  Point place = centre_;
  auto mapped = map(index, middle_);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Vector3 miss = point - mapped.first;
    const auto& inverse = mapped.second.inverse;
    const Vector3 step{dot(inverse[0], miss), dot(inverse[1], miss), dot(inverse[2], miss)};
    place = place + step;
    if (dot(step, step) < 1e-14) return {place, mapped.second};
    // Later steps are smaller, so they cannot bring it back from farther out than this.
    if (!(element_.outside(place) < (iteration == 0 ? 1 : 0.05 + norm(step)))) break;
    std::array<double, 4 * most_nodes> shapes;
    element_.evaluate(place, shapes);
    mapped = map(index, shapes);
  }
  return {{-1, -1, -1}, mapped.second};
}

// A straight tetrahedron needs no quadrature. Other cells take the Gauss rule of degree 2 or 3,
// whose points lie on the way to the corners.
double VolumeMesh::volume_of(std::size_t index) const {
  const bool simplex = shape() == Shape::tetrahedron;
  if (simplex && !is_curved(index)) {
    const auto at = [&](std::size_t i) { return nodes_[cell(index)[i]]; };
    return std::abs(signed_volume(at(0), at(1), at(2), at(3))) / 6;
  }
  double sum = 0;
  for (const Point& corner : info(shape()).corners) {
    const Point place = centre_ + std::sqrt(simplex ? 0.2 : 1.0 / 3) * (corner - centre_);
    sum += map(index, shapes_at(place)).second.determinant;
  }
  return std::abs(sum) / (simplex ? 24 : 8);
}

// The shape functions of a tetrahedron's edges add up to 1.5 at most, which bounds its curving.
void VolumeMesh::build_tree() const {
  const bool simplex = shape() == Shape::tetrahedron;
  std::vector<Box> boxes;
  boxes.reserve(size());
  for (std::size_t index = 0; index < size(); ++index) {
    const auto own = cell(index);
    Box box{nodes_[own[0]], nodes_[own[0]]};
    for (const std::size_t node : own.first(simplex ? 4 : own.size()))
      box = box.joined({nodes_[node], nodes_[node]});
    const double diagonal = norm(box.high - box.low);
    const double reach = simplex ? 1.5 * bulge_of(index) : is_curved(index) ? 0.1 * diagonal : 0;
    reaches_.push_back(reach + 1e-6 * diagonal);
    boxes.push_back(box.padded(reaches_.back()));
  }
  tree_ = BoxTree(boxes, cells_in_a_leaf);
  boxes_ = std::move(boxes);
}

bool VolumeMesh::may_hold(std::size_t index, const Point& point) const {
  if (!boxes_[index].contains(point)) return false;
  if (shape() != Shape::tetrahedron) return true;
  const auto corner = [&](std::size_t i) { return nodes_[cell(index)[i]]; };
  const std::array corners{corner(0), corner(1), corner(2), corner(3)};
  for (std::size_t i = 0; i < 4; ++i) {
    const Point& base = corners[(i + 1) % 4];
    const Vector3 normal = cross(corners[(i + 2) % 4] - base, corners[(i + 3) % 4] - base);
    const double height = dot(normal, point - base);
    if (height * dot(normal, corners[i] - base) < 0 &&
        height * height > reaches_[index] * reaches_[index] * dot(normal, normal))
      return false;
  }
  return true;
}

void VolumeMesh::find_cells(const Point& point, std::vector<std::size_t>& found) const {
  std::call_once(built_, [this] { build_tree(); });
  found.clear();
  tree_.holding(point, [&](std::size_t index) {
    if (may_hold(index, point) && element_.outside(place_of(index, point).first) <= 1e-7)
      found.push_back(index);
  });
}

}  // namespace fluxloop
