#include "meshes/topology.h"

#include <algorithm>

#include "core/error.h"

namespace fluxloop {
namespace {

/// Gmsh may number all the cells of a volume either way round, but not some of them.
void check_orientation(const Mesh& mesh, const Part& part) {
  std::array<std::vector<std::size_t>, 3> by_sign;  // Negative, flat and positive cells.
  for (std::size_t index = 0; index < part.size(); ++index) {
    const auto cell = part.cell(index);
    double volume = 0;
    for (const auto& simplex : info(part.shape).simplices) {
      const auto at = [&](std::size_t i) { return mesh.nodes[cell[simplex[i]]]; };
      volume += signed_volume(at(0), at(1), at(2), at(3));
    }
    const double flat = 1e-14 * std::pow(mesh.box_of(cell).diagonal(), 3);
    by_sign[1 + (volume > flat ? 1 : 0) - (volume < -flat ? 1 : 0)].push_back(index);
  }
  std::vector<std::size_t> faulty = by_sign[by_sign[0].size() < by_sign[2].size() ? 0 : 2];
  faulty.insert(faulty.end(), by_sign[1].begin(), by_sign[1].end());
  if (faulty.empty()) return;
  const Point place = mesh.box_of(part.cell(faulty.front())).centre();
  throw InputError(
      "{}: volume \"{}\" has {} inverted or flat cells, one of them at ({:g}, {:g}, {:g}). "
      "Mesh it again, with Mesh.Optimize = 1.",
      mesh.source, part.name, faulty.size(), place[0], place[1], place[2]);
}

}  // namespace

Topology::Topology(const Mesh& mesh) : mesh_(&mesh) {
  for (std::size_t index = 0; index < mesh.parts.size(); ++index) {
    const Part& part = mesh.parts[index];
    if (part.is_surface()) continue;
    check_orientation(mesh, part);
    const auto& sides = info(part.shape).faces;
    for (std::size_t i = 0; i < part.size() * sides.size(); ++i) {
      const std::size_t cell = i / sides.size();
      faces_.push_back(
          {corner_key(part.cell(cell), sides[i % sides.size()]), index, cell, i % sides.size()});
    }
  }
  std::ranges::sort(faces_, {}, &Face::key);
  for (std::size_t i = 2; i < faces_.size(); ++i) {
    if (faces_[i].key != faces_[i - 2].key) continue;
    const auto name = [&](std::size_t back) { return mesh.parts[faces_[i - back].part].name; };
    throw InputError(
        "{}: cells of the volumes \"{}\" and \"{}\" overlap. Put each cell in one named group.",
        mesh.source, name(0), name(name(0) == name(1) ? 2 : 1));
  }
}

std::span<const Topology::Face> Topology::with_key(const CornerKey& key) const {
  return {std::ranges::lower_bound(faces_, key, {}, &Face::key),
          std::ranges::upper_bound(faces_, key, {}, &Face::key)};
}

std::span<const Topology::Face> Topology::under(const Part& surface, std::size_t cell) const {
  return with_key(corner_key(surface.cell(cell), info(surface.shape).faces[0]));
}

void Topology::each_face(const std::function<void(std::span<const Face>)>& visit) const {
  for (std::size_t i = 0, count = 0; i < faces_.size(); i += count) {
    count = i + 1 < faces_.size() && faces_[i + 1].key == faces_[i].key ? 2 : 1;
    visit(std::span(faces_).subspan(i, count));
  }
}

std::vector<bool> Topology::boundary_nodes() const {
  std::vector<bool> on_boundary(mesh_->nodes.size());
  each_face([&](std::span<const Face> faces) {
    if (faces.size() > 1) return;
    const Part& part = mesh_->parts[faces[0].part];
    const auto cell = part.cell(faces[0].cell);
    for (std::size_t node = 0; node < cell.size(); ++node) {
      if (info(part.shape).lies_on(faces[0].side, node)) on_boundary[cell[node]] = true;
    }
  });
  return on_boundary;
}

}  // namespace fluxloop
