#include "meshes/graded_grid.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {
namespace {

// These suit elements of degree 4, with which few, strongly graded cells are the cheapest way to a
// given error.
constexpr double first_cell_in_skin_depths = 0.45;
constexpr double first_cell_in_thicknesses = 0.5;
constexpr double growth_rate = 1;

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

/// Appends the lines up to `high`. The cells grow from both ends towards `coarsest`.
void extend(std::vector<double>& lines, double high, double coarsest, const Grading& grading) {
  const double low = lines.back();
  const double below = grading.cells_within(coarsest - low);
  const double total = below + grading.cells_within(high - coarsest);
  const int count = static_cast<int>(std::ceil(total));
  for (int i = 1; i < count; ++i) {
    const double cells = total * i / count;
    lines.push_back(cells < below ? low + grading.distance_after(cells)
                                  : high - grading.distance_after(total - cells));
  }
  lines.push_back(high);
}

}  // namespace

GridLines graded_grid(const BlockGeometry& geometry, double skin_depth, double refinement) {
  const BlockLayout& layout = geometry.layout();
  double first = first_cell_in_skin_depths * skin_depth;
  for (const auto& block : layout.blocks) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      first = std::min(first, first_cell_in_thicknesses * block.box.size(axis));
    }
  }
  const Grading grading{first / refinement, growth_rate / refinement};
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> faces = geometry.faces(axis);
    std::ranges::sort(faces);
    lines[axis] = {layout.air.low[axis]};
    for (const double face : faces) {
      const double low = lines[axis].back();
      extend(lines[axis], face, lines[axis].size() == 1 ? low : (low + face) / 2, grading);
    }
    extend(lines[axis], layout.air.high[axis], layout.air.high[axis], grading);
  }
  return lines;
}

}  // namespace fluxloop
