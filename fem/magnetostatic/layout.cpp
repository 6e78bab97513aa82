#include "fem/magnetostatic/layout.h"

#include <numeric>

#include "fem/magnetostatic/dipole_tree.h"
#include "fem/quadratic_element.h"
#include "meshes/air_mesher.h"
#include "meshes/topology.h"

namespace fluxloop::magnetostatic {

SteelLayout lay_out(const SteelMesh& steel, double refinement, const LinearMethod& method) {
  SteelLayout layout{.method = method,
                     .mesh = steel.needs_air() ? with_air(steel.mesh(), refinement) : steel.mesh()};
  const Mesh& mesh = layout.mesh;
  layout.origin = mesh.nodes.front();
  layout.keys.resize(mesh.nodes.size());
  std::iota(layout.keys.begin(), layout.keys.end(), 0);
  const Topology topology(mesh);
  const std::vector<bool> on_boundary = topology.boundary_nodes();
  std::vector<std::size_t> boundary;
  for (std::size_t node = 0; node < on_boundary.size(); ++node) {
    if (on_boundary[node]) boundary.push_back(node);
  }
  layout.boundary = {std::move(boundary), mesh.nodes};
  std::vector<Point> dipoles;
  for (const Part& part : mesh.parts) {
    layout.materials.push_back({steel.region_of(part), steel.is_steel(part)});
    if (!steel.is_steel(part)) continue;
    std::ranges::copy(QuadraticElement::of(part.shape).rule(part).positions(mesh.nodes),
                      std::back_inserter(dipoles));
  }
  std::vector<bool> is_steel;
  for (const Part& part : mesh.parts) is_steel.push_back(steel.is_steel(part));
  layout.shells = find_shell_sides(mesh, topology, is_steel);
  layout.dipoles = DipoleTree::cluster(dipoles);
  return layout;
}

SteelCutter::SteelCutter(SteelLayout whole, std::size_t count)
    : whole_(std::move(whole)),
      dipole_places_(whole_.dipoles.places()),
      nodes_(whole_.keys.size()) {
  std::vector<Point> places;
  std::vector<bool> steel;
  for (std::size_t i = 0; i < whole_.materials.size(); ++i) {
    const Part& part = whole_.mesh.parts[i];
    for (std::size_t cell = 0; cell < part.size(); ++cell)
      places.push_back(whole_.mesh.box_of(part.cell(cell)).centre());
    steel.resize(places.size(), whole_.materials[i].steel);
    dipoles_per_cell_.push_back(whole_.materials[i].steel
                                    ? QuadraticElement::of(part.shape).rule({"", part.shape}).points
                                    : 0);
  }
  cells_ = partition(places, steel, count);
}

SteelLayout SteelCutter::operator()(int rank) {
  nodes_.start_piece();
  SteelLayout piece{whole_.method, whole_.materials, whole_.origin, {whole_.mesh.source}};
  std::vector<std::size_t> places;
  auto next = cells_[rank].begin();
  std::span<const ShellSide> sides = whole_.shells.sides;
  piece.shells.areas = whole_.shells.areas;
  for (std::size_t i = 0, first = 0, first_dipole = 0; i < whole_.mesh.parts.size(); ++i) {
    const Part& part = whole_.mesh.parts[i];
    const std::size_t each = dipoles_per_cell_[i];
    std::vector<std::size_t> cells;
    for (; next != cells_[rank].end() && *next < first + part.size(); ++next) {
      cells.push_back(*next - first);
      std::ranges::copy(std::span(dipole_places_).subspan(first_dipole + each * cells.back(), each),
                        std::back_inserter(places));
    }
    piece.mesh.parts.push_back(cut(part, cells, nodes_));
    const std::span<const int> sectors = whole_.shells.sectors[i];
    const std::size_t corners = sectors.empty() ? 0 : info(part.shape).corners.size();
    auto own_sectors = std::back_inserter(piece.shells.sectors.emplace_back());
    for (const std::size_t cell : cells)
      std::ranges::copy(sectors.subspan(cell * corners, corners), own_sectors);
    if (part.is_surface()) {
      for (std::size_t side = 0; side < 2 * cells.size(); ++side) {
        for (std::size_t& node :
             piece.shells.sides.emplace_back(sides[2 * cells[side / 2] + side % 2]).nodes)
          node = nodes_.add(node);
      }
      sides = sides.subspan(2 * part.size());
    }
    first += part.size();
    first_dipole += each * part.size();
  }
  piece.mesh.nodes = points_at(nodes_.originals(), whole_.mesh.nodes);
  piece.keys = nodes_.originals();
  piece.boundary = nodes_.restricted(whole_.boundary);
  piece.dipoles = whole_.dipoles.pruned(places);
  return piece;
}

}  // namespace fluxloop::magnetostatic
