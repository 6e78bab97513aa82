#include "fem/eddy_current/block_problem.h"

#include "meshes/graded_grid.h"

namespace fluxloop::eddy_current {

GridLines BlockProblem::grid(double finest_scale) const {
  return graded_grid(geometry_, finest_scale, refinement_);
}

double BlockProblem::resolved_scale(double finest_scale) const {
  return resolved_depth(geometry_.layout(), finest_scale) / std::max(1.0, refinement_);
}

double BlockProblem::face_field_near(const Point& point, double resolved_scale) const {
  bool near = geometry_.region_at(point) != 0;
  for (std::size_t side = 0; side < 2 * geometry_.dimension(); ++side) {
    Point moved = point;
    moved[side / 2] += (side % 2 == 0 ? 0.3 : -0.3) * resolved_scale;
    near = near || geometry_.region_at(moved) != 0;
  }
  return near ? mu0 / geometry_.layout().terminal.diagonal() : 0;
}

double BlockProblem::skin_current(const Point& point, double angular_frequency) const {
  const Box& section = geometry_.layout().terminal;
  const Folded folded = fold(point, geometry_.mirrors());
  const double decay = std::sqrt(angular_frequency * mu0 *
                                 settings().conductivities[geometry_.region_at(point)] / 2);
  const double width = decay > 0 ? -std::expm1(-decay * section.size(0)) / decay : section.size(0);
  return folded.current_signs[2] * std::exp(-decay * (folded.point[0] - section.low[0])) /
         (width * 2 * section.size(1));
}

Footprint BlockProblem::footprint(double finest_scale) const {
  double nodes = 1;
  for (const auto& lines : grid(finest_scale)) {
    nodes *= settings().order * static_cast<double>(lines.size() - 1) + 1;
  }
  // Fitted to measured peaks: the libraries, the basis, and the factors, which fill in as n^(4/3).
  const double fill = settings().linear_solver == "cholesky" ? 900 : 10;
  return {geometry_.layout().planar ? nodes / (settings().order + 1) : 3 * nodes,
          1.9e8 + 1100 * nodes + fill * std::pow(nodes, 4.0 / 3)};
}

GridLines BlockProblem::drawing_lines(double finest_scale) const {
  GridLines lines = graded_grid(geometry_, finest_scale, 2 * refinement_);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (geometry_.unbounded()[axis]) lines[axis].pop_back();
    // In open space the picture goes on for about the device's size, in ever wider cells.
    const double end = geometry_.extent().high[axis] + geometry_.extent().diagonal();
    while (geometry_.is_open() && axis < geometry_.dimension() && lines[axis].back() < end)
      lines[axis].push_back(lines[axis].back() +
                            1.5 * (lines[axis].back() - lines[axis].end()[-2]));
    if (geometry_.layout().mirrors[axis] == Mirror::none) continue;
    std::vector<double> mirrored(lines[axis].rbegin(), std::prev(lines[axis].rend()));
    for (double& line : mirrored) line = -line;
    lines[axis].insert(lines[axis].begin(), mirrored.begin(), mirrored.end());
  }
  return lines;
}

}  // namespace fluxloop::eddy_current
