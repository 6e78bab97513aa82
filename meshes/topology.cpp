#include "meshes/topology.h"

#include <algorithm>
#include <numeric>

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
    const double flat =
        1e-14 * std::pow(mesh.box_of(cell.first(info(part.shape).corners.size())).diagonal(), 3);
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

template <typename Visit>
void each_side(const Mesh& mesh, Visit visit) {
  for (std::size_t index = 0; index < mesh.parts.size(); ++index) {
    const Part& part = mesh.parts[index];
    const auto& sides = info(part.shape).faces;
    for (std::size_t cell = 0, count = part.is_surface() ? 0 : part.size(); cell < count; ++cell) {
      const auto nodes = part.cell(cell);
      for (std::size_t side = 0; side < sides.size(); ++side)
        visit(Topology::Face{corner_key(nodes, sides[side]), index, cell, side});
    }
  }
}

}  // namespace

// Faces go straight to the run of their lowest corner, which leaves only short runs to sort.
Topology::Topology(const Mesh& mesh) : mesh_(&mesh) {
  for (const Part& part : mesh.parts) {
    if (!part.is_surface()) check_orientation(mesh, part);
  }
  std::vector<std::size_t> starts(mesh.nodes.size() + 1);
  each_side(mesh, [&](const Face& face) { ++starts[face.key[0]]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  faces_.resize(starts.back());
  each_side(mesh, [&](const Face& face) { faces_[--starts[face.key[0]]] = face; });
  for (std::size_t node = 0; node < mesh.nodes.size(); ++node)
    std::ranges::sort(faces_.data() + starts[node], faces_.data() + starts[node + 1], {},
                      &Face::key);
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
