#include "meshes/device_mesh.h"

#include "core/error.h"
#include "core/text.h"
#include "meshes/mesh_settings.h"
#include "meshes/topology.h"

namespace fluxloop {
namespace {

/// Coordinates that differ by less than this share of the mesh's size are the same.
constexpr double grain = 1e-7;

std::vector<const Part*> find_surface(const Mesh& mesh, const std::string& name) {
  std::vector<const Part*> parts;
  for (const Part& part : mesh.parts) {
    if (part.is_surface() && equal_ignoring_case(part.name, name)) parts.push_back(&part);
  }
  if (parts.empty()) {
    throw InputError(
        "{0}: it has no surface \"{1}\". Add Physical Surface(\"{1}\") in Gmsh. The mesh has: {2}.",
        mesh.source, name, list_groups(mesh));
  }
  return parts;
}

/// The axis that a face of a symmetry plane is normal to.
std::size_t axis_of_plane(const Mesh& mesh, const std::string& name, const Box& face,
                          const Box& bounds) {
  const std::size_t axis = face.axes_by_size()[0];
  const double slack = grain * bounds.diagonal();
  if (std::max(-face.low[axis], face.high[axis]) > slack ||
      std::min(-bounds.low[axis], bounds.high[axis]) > slack) {
    throw InputError(
        "{}: the symmetry plane \"{}\" has a face at {}. It must lie on x = 0, y = 0 or "
        "z = 0, with all of the mesh on one side. Move the mesh.",
        mesh.source, name, describe(face.centre()));
  }
  return axis;
}

Vector3 times_each(const Vector3& a, const Vector3& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}

/// Also turns a mesh that lies on a mirror's negative side into its image, and notes that in
/// `side`.
Mirrors place_mirrors(Mesh& mesh, std::span<const DevicePlan::Plane> planes, Vector3& side) {
  std::vector<Point> corners;
  for (const Part& part : mesh.parts) {
    const Box box = mesh.box_of(part.nodes);
    if (!part.is_surface()) corners.insert(corners.end(), {box.low, box.high});
  }
  const Box bounds = bounding_box(corners);
  const double slack = grain * bounds.diagonal();
  Mirrors mirrors{};
  for (const auto& [name, kind] : planes) {
    for (const Part* part : find_surface(mesh, name)) {
      // One group may hold several planes.
      for (std::size_t cell = 0; cell < part->size(); ++cell) {
        const std::size_t axis = axis_of_plane(mesh, name, mesh.box_of(part->cell(cell)), bounds);
        if (mirrors[axis] != Mirror::none && mirrors[axis] != kind) {
          throw InputError("{}: the plane {} = 0 has two kinds of symmetry. Keep one.", mesh.source,
                           "xyz"[axis]);
        }
        mirrors[axis] = kind;
      }
    }
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (mirrors[axis] == Mirror::none) continue;
    side[axis] = std::copysign(1.0, bounds.centre()[axis]);
    for (Point& node : mesh.nodes)
      node[axis] = std::abs(node[axis]) > slack ? std::abs(node[axis]) : 0;
  }
  return mirrors;
}

Box box_of(const VolumeMesh& volumes, std::span<const std::size_t> nodes) {
  std::vector<Point> points;
  for (const std::size_t node : nodes) points.push_back(volumes.nodes()[node]);
  return bounding_box(points);
}

/// Sorts the outer faces into mirrors, and walls or free space.
void classify_boundary(DeviceMesh& device) {
  const VolumeMesh& volumes = *device.volumes;
  const Box& bounds = volumes.bounds();
  const double slack = grain * bounds.diagonal();
  std::vector<bool> exposed(volumes.nodes().size());
  std::optional<Point> off_box;
  for (DeviceMesh::Outer& face : device.boundary) {
    const std::vector<std::size_t> nodes = volumes.nodes_on(face.side);
    const Box box = box_of(volumes, nodes);
    face.axis = box.axes_by_size()[0];
    const bool at_low = box.high[face.axis] <= bounds.low[face.axis] + slack;
    if (at_low) face.kind = device.mirrors[face.axis];
    if (face.kind != Mirror::none) continue;
    if (!at_low && box.low[face.axis] < bounds.high[face.axis] - slack) off_box = box.centre();
    for (const std::size_t node : nodes) exposed[node] = true;
  }
  for (std::size_t cell = 0; cell < volumes.size(); ++cell) {
    if (device.bodies[cell] == 0 ||
        std::ranges::none_of(volumes.cell(cell), [&](std::size_t node) { return exposed[node]; }))
      continue;
    const std::string& name = device.name_of(device.bodies[cell]);
    if (!device.conducts(cell)) {
      throw InputError(
          "{}: the coil \"{}\" reaches the outer boundary near {}. Surround it with meshed air, "
          "joined to it with BooleanFragments, or name that face under mesh.symmetry.",
          device.source, name, describe(volumes.centre_of(cell)));
    }
    device.walled_by = name;
  }
  if (device.walled_by.empty()) return;
  if (off_box) {
    throw InputError(
        "{}: \"{}\" reaches the outer boundary, which is curved or re-entrant at {}. Surround the "
        "conductors with meshed air, joined to them with BooleanFragments. If they must reach the "
        "boundary, as terminals do, it has to be a box along the axes.",
        device.source, device.walled_by, describe(*off_box));
  }
  for (DeviceMesh::Outer& face : device.boundary) {
    if (face.kind == Mirror::none) face.kind = Mirror::flux_parallel;
  }
}

/// Three points in each quarter of each triangle of the reference cell's face.
void add_patches(const VolumeMesh& volumes, const Side& side,
                 std::vector<DeviceMesh::Patch>& patches) {
  const ShapeInfo& cell = info(volumes.shape());
  const ShapeInfo& triangle = info(Shape::triangle);
  const std::vector<int>& face = cell.faces[side.side];
  for (std::size_t last = 2; last < face.size(); ++last) {
    const std::array corners{cell.corners[face[0]], cell.corners[face[last - 1]],
                             cell.corners[face[last]]};
    const Vector3 area = (1.0 / 24) * cross(corners[1] - corners[0], corners[2] - corners[0]);
    std::vector<Point> nodes;
    for (const auto& parents : triangle.parents) nodes.push_back(mean_of(corners, parents));
    for (const auto& quarter : triangle.simplices) {
      for (const int node : quarter) {
        const auto [point, map] = volumes.map(
            side.cell, volumes.shapes_at(0.5 * (mean_of(nodes, quarter) + nodes[node])));
        patches.push_back(
            {point, map.determinant * (area[0] * map.inverse[0] + area[1] * map.inverse[1] +
                                       area[2] * map.inverse[2])});
      }
    }
  }
}

Side side_of(const VolumeMesh& volumes, const Topology::Face& face) {
  return {volumes.start_of(face.part) + face.cell, face.side};
}

/// For each cell of a named surface that lies on a conductor, that conductor's face.
std::vector<Side> conducting_sides(const DeviceMesh& device, const Mesh& mesh,
                                   const Topology& topology, const std::string& name) {
  std::vector<Side> sides;
  for (const Part* part : find_surface(mesh, name)) {
    for (std::size_t cell = 0; cell < part->size(); ++cell) {
      const auto faces = topology.under(*part, cell);
      const auto found = std::ranges::find_if(faces, [&](const Topology::Face& face) {
        return device.conducts(side_of(*device.volumes, face).cell);
      });
      if (found != faces.end()) sides.push_back(side_of(*device.volumes, *found));
    }
  }
  if (sides.empty()) {
    throw InputError(
        "{}: the surface \"{}\" lies on no conductor's cells. Join it to the conductor with "
        "BooleanFragments.",
        device.source, name);
  }
  return sides;
}

/// Its patches face the axis that is nearest to its normal.
std::vector<DeviceMesh::Patch> make_section(const DeviceMesh& device, const std::string& name,
                                            std::span<const Side> sides) {
  std::vector<DeviceMesh::Patch> patches;
  for (const Side& side : sides) add_patches(*device.volumes, side, patches);
  for (auto& [point, area] : patches) {
    point = times_each(point, device.meshed_side);
    area = times_each(area, device.meshed_side);
  }
  const Vector3 first = patches.front().area;
  const double largest = std::ranges::max(first, {}, [](double x) { return std::abs(x); });
  const double copies = device.copies_side_by_side(sides);
  for (auto& [point, area] : patches) {
    if (norm(cross(area, first)) > 1e-3 * norm(area) * norm(first))
      throw InputError("{}: the section \"{}\" is not flat. Cut the conductor with a plane.",
                       device.source, name);
    area = std::copysign(copies, largest * dot(area, first)) * area;
  }
  return patches;
}

}  // namespace

DeviceMesh::DeviceMesh(Mesh mesh, DevicePlan given) : source(mesh.source), plan(std::move(given)) {
  for (Point& node : mesh.nodes) node = plan.unit * node;
  mirrors = place_mirrors(mesh, plan.symmetry, meshed_side);
  for (DevicePlan::Coil& own : plan.coils) {
    own.axis = times_each(own.axis, fold(meshed_side, mirrors).flux_signs);
    if (own.centre) own.centre = times_each(*own.centre, meshed_side);
  }
  volumes = std::make_shared<const VolumeMesh>(mesh);
  const Topology topology(mesh);
  for (const Part& part : mesh.parts) {
    std::size_t body = body_count();
    while (body > 0 && name_of(body) != part.name) --body;
    if (!part.is_surface()) bodies.insert(bodies.end(), part.size(), static_cast<int>(body));
  }

  surfaces.resize(body_count() + 1);
  topology.each_face([&](std::span<const Topology::Face> faces) {
    const std::array sides{side_of(*volumes, faces.front()), side_of(*volumes, faces.back())};
    if (faces.size() == 1) boundary.push_back({sides[0]});
    if (bodies[sides[0].cell] == bodies[sides[1].cell]) return;
    for (const Side& side : sides) surfaces[bodies[side.cell]].push_back(side);
  });
  classify_boundary(*this);
  for (const std::string& name : plan.terminals)
    terminals.push_back(conducting_sides(*this, mesh, topology, name));
  for (const std::string& name : plan.sections)
    sections.push_back(make_section(*this, name, conducting_sides(*this, mesh, topology, name)));
}

double DeviceMesh::copies_side_by_side(std::span<const Side> sides) const {
  std::vector<std::size_t> nodes;
  for (const Side& side : sides)
    std::ranges::copy(volumes->nodes_on(side), std::back_inserter(nodes));
  return std::exp2(std::ranges::count(touched_by(box_of(*volumes, nodes)), Mirror::flux_normal));
}

const std::string& DeviceMesh::name_of(std::size_t body) const {
  return body <= plan.conductors.size() ? plan.conductors[body - 1] : coil(body).name;
}

std::vector<std::size_t> DeviceMesh::cells_of(std::size_t body) const {
  std::vector<std::size_t> cells;
  for (std::size_t cell = 0; cell < bodies.size(); ++cell) {
    if (std::cmp_equal(bodies[cell], body)) cells.push_back(cell);
  }
  return cells;
}

Mirrors DeviceMesh::touched_by(const Box& box) const {
  Mirrors touched{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (box.low[axis] <= 0) touched[axis] = mirrors[axis];
  }
  return touched;
}

Box DeviceMesh::whole_box(std::size_t body) const {
  std::vector<std::size_t> nodes;
  for (const std::size_t cell : cells_of(body))
    nodes.insert(nodes.end(), volumes->cell(cell).begin(), volumes->cell(cell).end());
  const Box box = box_of(*volumes, nodes);
  return unfold(box, touched_by(box));
}

std::optional<int> DeviceMesh::body_at(const Point& point) const {
  std::vector<std::size_t> cells;
  volumes->find_cells(point, cells);
  std::optional<int> body;
  for (const std::size_t cell : cells) {
    if (body.value_or(0) == 0 || (bodies[cell] > 0 && bodies[cell] < *body)) body = bodies[cell];
  }
  return body;
}

}  // namespace fluxloop
