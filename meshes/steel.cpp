#include "meshes/steel.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "meshes/topology.h"

namespace fluxloop {
namespace {

/// How far a curved shell may lie from the flat triangles between its nodes, in their sizes.
constexpr double curving = 0.05;

bool in_tetrahedron(const std::array<Point, 4>& corners, const Point& point) {
  const double whole = signed_volume(corners[0], corners[1], corners[2], corners[3]);
  for (std::size_t i = 0; i < 4; ++i) {
    std::array<Point, 4> part = corners;
    part[i] = point;
    if (signed_volume(part[0], part[1], part[2], part[3]) / whole < -1e-9) return false;
  }
  return true;
}

bool on_triangle(const std::array<Point, 4>& corners, const Point& point, double thickness) {
  const Vector3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
  const double reach = std::max(thickness / 2, curving * std::sqrt(norm(normal)));
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector3 edge = corners[(i + 1) % 3] - corners[i];
    if (dot(cross(edge, point - corners[i]), normal) < -curving * dot(normal, normal)) return false;
  }
  return std::abs(dot(point - corners[0], normal)) <= reach * norm(normal);
}

[[noreturn]] void refuse_unlisted(const Mesh& mesh, const Part& surface) {
  if (surface.name.empty()) {
    throw InputError(
        "{}: some surfaces are in no named group. Add them to a Physical Surface(\"name\").",
        mesh.source);
  }
  throw InputError(
      "{0}: surface \"{1}\" has no entry under materials. Add {1}: {{relative_permeability: 300, "
      "thickness: 0.01 m}}, with a permeability of 1 if it is no steel.",
      mesh.source, surface.name);
}

void check_shells_are_single(const Mesh& mesh) {
  std::set<CornerKey> seen;
  for (const Part& part : mesh.parts) {
    for (std::size_t i = 0; part.is_surface() && i < part.size(); ++i) {
      if (seen.insert(corner_key(part.cell(i), info(part.shape).faces[0])).second) continue;
      throw InputError(
          "{}: cells of the surface \"{}\" are in another shell too. Put each plate in one "
          "named group.",
          mesh.source, part.name);
    }
  }
}

}  // namespace

SteelMesh::SteelMesh(const Mesh& given, std::vector<std::string> regions, std::vector<bool> steel)
    : mesh_(given), regions_(std::move(regions)), steel_(std::move(steel)) {
  // These nodes bear unknowns, so two of them on one edge would be a crack.
  MeshBuilder(mesh_).share_middles();
  check_fit(mesh_);
  std::erase_if(mesh_.parts, [&](const Part& part) {
    return !is_steel(part) && (part.is_surface() || needs_air_);
  });
  check_shells_are_single(mesh_);
  std::optional<Box> bounds;
  for (const Part& part : mesh_.parts) {
    if (is_steel(part))
      bounds = mesh_.box_of(part.nodes).joined(bounds.value_or(mesh_.box_of(part.nodes)));
  }
  bounds_ = bounds.value();
  if (bounds_.size(bounds_.axes_by_size()[1]) <= 1e-6 * bounds_.diagonal()) {
    throw InputError("{}: the steel has no extent. Check the mesh in Gmsh.", mesh_.source);
  }
}

void SteelMesh::check_fit(const Mesh& given) {
  const Topology topology(given);
  const std::vector<bool> on_boundary = topology.boundary_nodes();
  const auto is_solid = [&](const Topology::Face& face) {
    return is_steel(given.parts[face.part]);
  };
  const Part* exposed = nullptr;
  for (const Part& part : given.parts) {
    if (is_steel(part) &&
        std::ranges::any_of(part.nodes, [&](std::size_t node) { return on_boundary[node]; }))
      exposed = &part;
    for (std::size_t i = 0; part.is_surface() && i < part.size(); ++i) {
      const auto faces = topology.under(part, i);
      if (is_steel(part) && faces.size() != 2) exposed = &part;
      const auto solids = std::ranges::count_if(faces, is_solid);
      if (is_steel(part) && solids == 2) {
        embedded_.insert({region_of(part), region_of(given.parts[faces[0].part])});
        embedded_.insert({region_of(part), region_of(given.parts[faces[1].part])});
      }
      // A surface with air on both sides is a plate, and to leave it out would be a wrong answer.
      const bool bounds_something = faces.size() == 1 || solids > 0;
      if (is_steel(part) || bounds_something || (part.name.empty() && !faces.empty())) continue;
      refuse_unlisted(given, part);
    }
  }
  needs_air_ = exposed != nullptr;
  const auto is_steel_volume = [&](const Part& part) {
    return is_steel(part) && !part.is_surface();
  };
  if (needs_air_ && std::ranges::any_of(given.parts, is_steel_volume)) {
    throw InputError(
        "{}: \"{}\" is not surrounded by meshed air. With solid steel, add a volume of air around "
        "it all, and join the parts with BooleanFragments.",
        given.source, exposed->name);
  }
}

int SteelMesh::region_of(const Part& part) const {
  const auto found = std::ranges::find(regions_, part.name);
  return found == regions_.end() ? 0 : static_cast<int>(found - regions_.begin());
}

void SteelMesh::build_tree() const {
  std::vector<Box> boxes;
  for (const Part& part : mesh_.parts) {
    for (std::size_t cell = 0; is_steel(part) && cell < part.size(); ++cell) {
      for (const std::vector<int>& nodes : info(part.shape).simplices) {
        Simplex& simplex = simplices_.emplace_back(Simplex{{}, region_of(part), part.is_surface()});
        for (std::size_t i = 0; i < nodes.size(); ++i)
          simplex.corners[i] = mesh_.nodes[part.cell(cell)[nodes[i]]];
        const Box box = bounding_box(std::span(simplex.corners).first(nodes.size()));
        boxes.push_back(box.padded(curving * box.diagonal()));
      }
    }
  }
  tree_.emplace(boxes, 8);
}

int SteelMesh::region_at(const Point& point, std::span<const double> thicknesses) const {
  const double reach = std::ranges::max(thicknesses) / 2;
  // Most points are far away, and every case of a sweep asks for each of its probes.
  const double bulge = curving * (bounds_.size(0) + bounds_.size(1) + bounds_.size(2));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (std::max(bounds_.low[axis] - point[axis], point[axis] - bounds_.high[axis]) > reach + bulge)
      return 0;
  }
  std::call_once(built_, [this] { build_tree(); });
  int region = 0;
  tree_.value().near(point, reach, [&](std::size_t i) {
    const Simplex& simplex = simplices_[i];
    const bool inside = simplex.is_triangle
                            ? on_triangle(simplex.corners, point, thicknesses[simplex.region])
                            : region == 0 && in_tetrahedron(simplex.corners, point);
    if (inside) region = simplex.region;
  });
  return region;
}

SteelGeometry::SteelGeometry(std::shared_ptr<const SteelMesh> steel, double scale,
                             std::vector<double> thicknesses)
    : steel_(std::move(steel)),
      scale_(scale),
      thicknesses_(std::move(thicknesses)),
      bounds_{scale * steel_->bounds().low, scale * steel_->bounds().high},
      clearance_(bounds_.size(bounds_.axes_by_size()[1]) / 2) {
  for (double& thickness : thicknesses_) thickness /= scale;
}

int SteelGeometry::region_at(const Point& point) const {
  return steel_->region_at((1 / scale_) * point, thicknesses_);
}

Point SteelGeometry::draw_near_material(Random& random, double /*spread*/) const {
  return random.in(surroundings());
}

std::optional<std::string> SteelGeometry::objection(const Point& point) const {
  const int region = region_at(point);
  if (thicknesses_[region] == 0) return std::nullopt;
  return fmt::format("lies on the shell \"{}\", across which the field jumps",
                     steel_->regions()[region]);
}

// All are ratios of lengths, so that a device looks the same at every scale.
void SteelGeometry::add_features(const Point& point, double /*length*/,
                                 std::vector<float>& features) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double offset = (point - bounds_.centre())[axis] / (bounds_.size(axis) / 2 + clearance_);
    features.push_back(static_cast<float>(std::asinh(offset)));
  }
  features.push_back(
      static_cast<float>(std::log(0.25 + bounds_.distance(point) / (4 * clearance_))));
  // The directions from five points along the steel, which are where its field comes from.
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    Vector3 fraction{0.5, 0.5, 0.5};
    fraction[bounds_.axes_by_size()[2]] = share;
    const Vector3 offset = point - bounds_.at(fraction);
    const double distance = std::hypot(norm(offset), clearance_ / 2);
    for (const double component : offset)
      features.push_back(static_cast<float>(component / distance));
  }
}

// As from a line of dipoles nearby, and as from one dipole far away.
double SteelGeometry::falloff(const Point& point) const {
  const double distance = bounds_.distance(point);
  return std::pow(3 * clearance_ / (distance + clearance_), 2) /
         (1 + 2 * distance / bounds_.diagonal());
}

}  // namespace fluxloop
