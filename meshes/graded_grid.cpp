#include "meshes/graded_grid.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace fluxloop {
namespace {

// These suit elements of degree 5, with which few, strongly graded cells are the cheapest way to a
// given error.
constexpr double first_cell_in_skin_depths = 0.9;
constexpr double first_cell_in_thicknesses = 0.8;
constexpr double first_cell_in_remoteness = 0.1;  // For a face that lies far from the circuit.
constexpr double growth_rate = 1.2;
constexpr double growth_rate_outside = 1.55;  // In the air beyond the last face.
// Open space holds each probe to its own field, which is weak outside and beside the idle
// conductors beyond the circuit.
constexpr double growth_rate_open = 1.1;
constexpr double growth_rate_idle = 0.55;
constexpr double idle_end_in_sections = 0.3;
constexpr double infinite_cell_in_margins = 5;  // Half of its nodes lie within this distance.

/// The cell size is first + growth * (the distance from a face).
struct Grading {
  double first;
  double growth;

  [[nodiscard]] double cells_within(double distance) const {
    return std::log1p(growth * distance / first) / growth;
  }
  [[nodiscard]] double distance_after(double cells) const {
    return first * std::expm1(growth * cells) / growth;
  }
};

/// Appends the lines up to `high`. The cells grow from both ends until they meet. An end that is
/// no face has no grading.
void extend(std::vector<double>& lines, double high, std::optional<Grading> from_low,
            std::optional<Grading> from_high) {
  const double low = lines.back();
  double meeting = from_low ? high : low;
  if (from_low && from_high) {
    meeting = std::clamp((low + high + (from_high->first - from_low->first) / from_low->growth) / 2,
                         low, high);
  }
  const double below = from_low ? from_low->cells_within(meeting - low) : 0;
  const double total = below + (from_high ? from_high->cells_within(high - meeting) : 0);
  const int count = static_cast<int>(std::ceil(total - 0.1));
  for (int i = 1; i < count; ++i) {
    const double cells = total * i / count;
    if (from_low && cells < below) {
      lines.push_back(low + from_low->distance_after(cells));
    } else if (from_high) {
      lines.push_back(high - from_high->distance_after(total - cells));
    }
  }
  lines.push_back(high);
}

}  // namespace

double resolved_depth(const BlockLayout& layout, double skin_depth) {
  for (const auto& block : layout.blocks) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      skin_depth = std::min(
          skin_depth, first_cell_in_thicknesses / first_cell_in_skin_depths * block.box.size(axis));
    }
  }
  return skin_depth;
}

GridLines graded_grid(const BlockGeometry& geometry, double skin_depth, double refinement) {
  const BlockLayout& layout = geometry.layout();
  const double first = first_cell_in_skin_depths * resolved_depth(layout, skin_depth);
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> faces = geometry.faces(axis);
    std::ranges::sort(faces);
    lines[axis] = {layout.air.low[axis]};
    std::optional<Grading> previous;
    for (const double face : faces) {
      const double remoteness =
          std::max(face - layout.circuit.high[axis], layout.circuit.low[axis] - face);
      Grading grading{std::max(first, first_cell_in_remoteness * remoteness) / refinement,
                      growth_rate / refinement};
      if (geometry.is_open() && remoteness > 0 && previous) {
        grading.first = std::min(
            grading.first, std::max(first, idle_end_in_sections * layout.section()) / refinement);
        grading.growth = previous->growth = growth_rate_idle / refinement;
      }
      extend(lines[axis], face, previous, grading);
      previous = grading;
    }
    if (previous)
      previous->growth = (geometry.is_open() ? growth_rate_open : growth_rate_outside) / refinement;
    extend(lines[axis], layout.air.high[axis], previous, std::nullopt);
    if (geometry.unbounded()[axis]) {
      const double margin = layout.air.high[axis] - geometry.extent().high[axis];
      lines[axis].push_back(layout.air.high[axis] + infinite_cell_in_margins * margin);
    }
  }
  return lines;
}

GridLines lines_around(const Geometry& geometry) {
  const Box near = geometry.surroundings();
  const double step = std::cbrt(near.size(0) * near.size(1) * near.size(2) / 1e5);
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double middle = near.centre()[axis];
    for (double offset = step / 2; offset < geometry.domain().size(axis);
         offset += step + 0.15 * std::max(0.0, offset - near.size(axis) / 2)) {
      lines[axis].insert(lines[axis].end(), {middle - offset, middle + offset});
    }
    std::ranges::sort(lines[axis]);
  }
  return lines;
}

}  // namespace fluxloop
