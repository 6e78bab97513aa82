#include "fem/eddy_current/meshed_layout.h"

#include <numeric>

#include "core/error.h"
#include "fem/eddy_current/free_space.h"

namespace fluxloop::eddy_current {
namespace {

using Nodes = MeshedLayout::Nodes;
using std::numbers::pi;

/// Each once, increasing.
Nodes nodes_on(const MeshSpace& space, std::span<const Side> sides) {
  Nodes nodes;
  for (const Side& side : sides) std::ranges::copy(space.nodes_on(side), std::back_inserter(nodes));
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

template <typename Choose>
Nodes outer_nodes(const MeshSpace& space, const DeviceMesh& device, Choose choose) {
  std::vector<Side> sides;
  for (const DeviceMesh::Outer& face : device.boundary) {
    if (choose(face)) sides.push_back(face.side);
  }
  return nodes_on(space, sides);
}

/// Of the bodies from `first` to `last`. A floating piece is grounded at one node.
Nodes ground_of(const MeshSpace& space, const DeviceGeometry& geometry, int first, int last) {
  const auto is_other = [&](std::size_t cell) {
    return geometry.device().bodies[cell] < first || geometry.device().bodies[cell] > last;
  };
  std::vector<Side> sides = geometry.circuits().grounded;
  std::erase_if(sides, [&](const Side& side) { return is_other(side.cell); });
  Nodes nodes = nodes_on(space, sides);
  for (const std::size_t cell : geometry.circuits().floating) {
    if (!is_other(cell)) nodes.push_back(space.nodes_of(cell).front());
  }
  return nodes;
}

void add_terminals(MeshedLayout& layout, const MeshSpace& space, const DeviceGeometry& geometry) {
  const DeviceMesh& device = geometry.device();
  const double unit = layout.common.unit * fold(device.meshed_side, device.mirrors).potential_sign;
  for (const std::vector<Side>& sides : device.terminals) {
    layout.currents.emplace_back(device.terminals.size())[layout.terminals.size()] =
        unit / device.copies_side_by_side(sides);
    layout.terminals.push_back(nodes_on(space, sides));
  }
  for (const auto& terminals : geometry.circuits().closed) {
    std::ranges::copy(layout.terminals[terminals.front()], std::back_inserter(layout.grounds[0]));
    layout.currents[terminals.front()].clear();
  }
}

void add_coil(MeshedLayout& layout, const DeviceGeometry& geometry, int body) {
  const DeviceMesh& device = geometry.device();
  const double volume = geometry.volume(body) / count_images(device.mirrors);
  layout.coils.push_back({device.coil(body).axis, device.centre_of_coil(body),
                          count_images(device.cutting(body)),
                          0.5 * volume / (pi * device.whole_box(body).diagonal())});
  layout.coil_faults.push_back(
      fmt::format("{0}: the coil \"{1}\" is no closed ring around its axis. Close it, check "
                  "materials.{1}.axis, or give it a centre in its hole.",
                  device.source, device.name_of(body)));
}

// No field that is 1 T within a ball has less than 1.5 times the ball's own energy.
double far_inductance(const MeshedLayout::Common& common, std::span<const Point> filled) {
  double radius = 0;
  for (const Point& point : filled) radius = std::max(radius, norm(point - common.centre));
  return 2 * (4 * pi / 3) * std::pow(radius, 3) / (mu0 * count_images(common.mirrors));
}

}  // namespace

Nodes filled_nodes(std::span<const std::uint32_t> node_numbers, std::span<const int> bodies,
                   std::size_t count) {
  std::vector<bool> filled(count);
  for (std::size_t cell = 0; cell < bodies.size(); ++cell) {
    if (bodies[cell] == 0) continue;
    const std::size_t width = node_numbers.size() / bodies.size();
    for (const std::size_t node : node_numbers.subspan(cell * width, width)) filled[node] = true;
  }
  Nodes nodes;
  for (std::size_t node = 0; node < count; ++node) {
    if (filled[node]) nodes.push_back(node);
  }
  return nodes;
}

MeshedLayout lay_out(const MeshedProblem& problem, const MeshSpace& space,
                     const LinearMethod& method) {
  const DeviceGeometry& geometry = problem.geometry();
  const DeviceMesh& device = geometry.device();
  const auto conductors = static_cast<int>(device.plan.conductors.size());
  MeshedLayout layout{.common = {device.mirrors, conductors, 1 / problem.field_factor(),
                                 geometry.extent().centre()},
                      .method = method,
                      .bodies = device.bodies,
                      .keys = Nodes(space.node_count()),
                      .positions = space.positions(),
                      .grounds = {ground_of(space, geometry, 1, conductors)}};
  std::iota(layout.keys.begin(), layout.keys.end(), 0);
  for (std::size_t component = 0; component < 3; ++component) {
    layout.fixed.push_back(outer_nodes(space, device, [&](const DeviceMesh::Outer& face) {
      return face.kind == Mirror::none || !flux_is_odd(face.kind, face.axis, component);
    }));
  }
  add_terminals(layout, space, geometry);
  for (int body = conductors + 1; std::cmp_less_equal(body, device.body_count()); ++body) {
    add_coil(layout, geometry, body);
    layout.grounds.push_back(ground_of(space, geometry, body, body));
  }
  if (!device.walled_by.empty()) return layout;

  const auto is_open = [](const DeviceMesh::Outer& face) { return face.kind == Mirror::none; };
  layout.open = {outer_nodes(space, device, is_open), layout.positions};
  const std::vector<Point> filled = points_at(
      filled_nodes(space.node_numbers(), layout.bodies, space.node_count()), layout.positions);
  layout.sources = FreeSpace::cluster(filled);
  if (problem.settings().applies_field)
    layout.common.far_inductance = far_inductance(layout.common, filled);
  return layout;
}

DeviceCutter::DeviceCutter(const MeshSpace& space, MeshedLayout whole, std::size_t count)
    : space_(&space),
      whole_(std::move(whole)),
      source_places_(space.node_count()),
      corners_(space.mesh().nodes().size()),
      nodes_(space.node_count()) {
  std::vector<Point> places;
  std::vector<bool> filled;
  for (std::size_t cell = 0; cell < whole_.bodies.size(); ++cell) {
    places.push_back(space.mesh().centre_of(cell));
    filled.push_back(whole_.bodies[cell] > 0);
  }
  cells_ = partition(places, filled, count);
  const Nodes sources = filled_nodes(space.node_numbers(), whole_.bodies, space.node_count());
  const std::vector<std::size_t> places_in_tree = whole_.sources.places();
  for (std::size_t i = 0; i < places_in_tree.size(); ++i)
    source_places_[sources[i]] = places_in_tree[i];
}

MeshedPiece DeviceCutter::operator()(int rank) {
  corners_.start_piece();
  nodes_.start_piece();
  MeshedPiece piece{
      .mesh = {.parts = {cut(space_->mesh().cells(), cells_[rank], corners_)}},
      .degree = space_->degree(),
      .layout = {whole_.common, whole_.method, whole_.coils, whole_.coil_faults, whole_.currents}};
  piece.mesh.nodes = points_at(corners_.originals(), space_->mesh().nodes());
  MeshedLayout& own = piece.layout;
  const std::size_t width = space_->nodes_per_cell();
  for (const std::size_t cell : cells_[rank]) {
    own.bodies.push_back(whole_.bodies[cell]);
    for (const std::size_t node : space_->node_numbers().subspan(cell * width, width))
      piece.node_numbers.push_back(static_cast<std::uint32_t>(nodes_.add(node)));
  }
  own.keys = nodes_.originals();
  own.positions = points_at(own.keys, whole_.positions);
  for (const auto lists :
       {&MeshedLayout::fixed, &MeshedLayout::terminals, &MeshedLayout::grounds}) {
    for (const Nodes& list : whole_.*lists) (own.*lists).push_back(nodes_.restricted(list));
  }
  own.open = nodes_.restricted(whole_.open);
  if (own.open.points.empty()) return piece;
  Nodes places = filled_nodes(piece.node_numbers, own.bodies, own.keys.size());
  for (std::size_t& place : places) place = source_places_[own.keys[place]];
  own.sources = whole_.sources.pruned(places);
  return piece;
}

}  // namespace fluxloop::eddy_current
