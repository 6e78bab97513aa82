#include "meshes/circuits.h"

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

using Pieces = boost::disjoint_sets_with_storage<>;
using SideKey = std::pair<std::size_t, std::size_t>;

/// Joins the corners of each cell.
Pieces join_cells(const VolumeMesh& volumes, std::span<const std::size_t> cells) {
  Pieces pieces(volumes.nodes().size());
  for (const std::size_t cell : cells) {
    const auto corners = volumes.cell(cell).first(info(volumes.shape()).corners.size());
    for (const std::size_t corner : corners) pieces.union_set(corner, corners[0]);
  }
  return pieces;
}

/// For each of the mesh's nodes, the terminal on which it lies, or -1.
std::vector<int> mark_terminals(const DeviceMesh& device, const std::set<SideKey>& returns) {
  std::vector<int> marks(device.volumes->nodes().size(), -1);
  for (int terminal = 0; terminal < std::ssize(device.terminals); ++terminal) {
    const std::string& name = device.plan.terminals[terminal];
    for (const Side& side : device.terminals[terminal]) {
      if (!returns.contains({side.cell, side.side})) {
        throw InputError(
            "{}: the terminal \"{}\" has no return path: near {} it is neither on the outer "
            "boundary nor on a flux_parallel symmetry plane. Lead the conductor out to a face of "
            "the air box, and put the terminal there.",
            device.source, name, describe(device.volumes->centre_of(side.cell)));
      }
      for (const std::size_t node : device.volumes->nodes_on(side)) {
        if (marks[node] >= 0 && marks[node] != terminal) {
          throw InputError(
              "{}: the terminals \"{}\" and \"{}\" touch. Part them, or make them one.",
              device.source, device.plan.terminals[marks[node]], name);
        }
        marks[node] = terminal;
      }
    }
  }
  return marks;
}

void require_no_short(const DeviceMesh& device, const Side& ground, std::span<const int> marks) {
  for (const std::size_t node : device.volumes->nodes_on(ground)) {
    if (marks[node] < 0) continue;
    throw InputError(
        "{}: the terminal \"{}\" is shorted at {} to a face of its conductor on the boundary. "
        "Make that whole face the terminal, or leave air between the two.",
        device.source, device.plan.terminals[marks[node]], describe(device.volumes->nodes()[node]));
  }
}

void check_coil(const DeviceMesh& device, std::size_t body) {
  const DevicePlan::Coil& coil = device.coil(body);
  const std::vector<std::size_t> cells = device.cells_of(body);
  Pieces pieces = join_cells(*device.volumes, cells);
  const auto piece_of = [&](std::size_t cell) {
    return pieces.find_set(device.volumes->cell(cell)[0]);
  };
  if (std::ranges::any_of(cells, [&](auto cell) { return piece_of(cell) != piece_of(cells[0]); })) {
    throw InputError("{}: the coil \"{}\" is in several pieces. Give each its own name.",
                     device.source, coil.name);
  }
  const Box box = device.whole_box(body);
  const Point centre = device.centre_of_coil(body);
  const Mirrors mirrors = device.cutting(body);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!allows_uniform(mirrors[axis], axis, coil.axis) ||
        (mirrors[axis] == Mirror::flux_parallel && centre[axis] != 0)) {
      throw InputError(
          "{}: the axis of the coil \"{}\" breaks the symmetry at {} = 0. A flux_parallel plane "
          "holds a coil's axis, and a flux_normal one stands across it.",
          device.source, coil.name, "xyz"[axis]);
    }
  }
  constexpr int steps = 200;
  // Curved cells bulge a little beyond their nodes.
  const Box near_coil = box.padded(0.02 * box.diagonal());
  for (int step = -steps; step <= steps; ++step) {
    const Point point = centre + (box.diagonal() * step / (2 * steps)) * coil.axis;
    const Point folded = fold(point, device.mirrors).point;
    if (!near_coil.contains(folded) || std::cmp_not_equal(device.body_at(folded).value_or(0), body))
      continue;
    throw InputError(
        "{}: the axis through the middle of the coil \"{}\" meets its winding at {}. Check "
        "materials.{}.axis, or give it a centre in its hole.",
        device.source, coil.name, describe(point), coil.name);
  }
}

}  // namespace

Circuits::Circuits(const DeviceMesh& device) {
  const VolumeMesh& volumes = *device.volumes;
  std::set<SideKey> returns;
  for (const auto& [side, kind, axis] : device.boundary) {
    if (kind == Mirror::flux_parallel && device.bodies[side.cell] > 0)
      returns.emplace(side.cell, side.side);
  }
  const std::vector<int> marks = mark_terminals(device, returns);
  std::vector<std::size_t> cells;
  for (std::size_t cell = 0; cell < volumes.size(); ++cell) {
    if (device.conducts(cell)) cells.push_back(cell);
  }
  Pieces pieces = join_cells(volumes, cells);
  const auto corner_of = [&](std::size_t cell) { return volumes.cell(cell)[0]; };
  for (const auto& sides : device.terminals) {
    for (const Side& side : sides) {
      pieces.union_set(corner_of(side.cell), corner_of(sides[0].cell));
      returns.erase({side.cell, side.side});
    }
  }

  std::set<std::size_t> fixed;
  std::set<std::size_t> grounded_bodies;
  for (const auto& [cell, side] : returns) {
    grounded.push_back({cell, side});
    grounded_bodies.insert(device.bodies[cell]);
    if (!device.conducts(cell)) continue;
    fixed.insert(pieces.find_set(corner_of(cell)));
    require_no_short(device, grounded.back(), marks);
  }
  std::map<std::size_t, std::vector<std::size_t>> by_piece;
  for (std::size_t terminal = 0; terminal < device.terminals.size(); ++terminal)
    by_piece[pieces.find_set(corner_of(device.terminals[terminal][0].cell))].push_back(terminal);
  for (auto& [piece, terminals] : by_piece) {
    if (fixed.insert(piece).second) closed.push_back(std::move(terminals));
  }
  for (const std::size_t cell : cells) {
    if (fixed.insert(pieces.find_set(corner_of(cell))).second) floating.push_back(cell);
  }
  for (std::size_t body = device.plan.conductors.size() + 1; body <= device.body_count(); ++body) {
    check_coil(device, body);
    if (!grounded_bodies.contains(body)) floating.push_back(device.cells_of(body).front());
  }
}

}  // namespace fluxloop
