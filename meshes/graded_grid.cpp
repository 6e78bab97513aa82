#include "meshes/graded_grid.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace fluxloop {
namespace {

double env(const char* n, double d) { return std::getenv(n) ? std::atof(std::getenv(n)) : d; }

/// The cell size is first + growth * (distance from a face).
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

/// Appends the lines after `low` up to `high`, graded from either end that is a face.
void fill(std::vector<double>& lines, double high, const Grading& from_low, const Grading& from_high, double meet) {
  const double low = lines.back();
  const double left = from_low.cells_within(meet - low);
  const double total = left + from_high.cells_within(high - meet);
  const int count = std::max(1, static_cast<int>(std::ceil(total - env("R", 0.2))));
  for (int i = 1; i < count; ++i) {
    const double cells = total * i / count;
    lines.push_back(cells < left ? low + from_low.distance_after(cells)
                                 : high - from_high.distance_after(total - cells));
  }
  lines.push_back(high);
}

}  // namespace

GridLines graded_grid(const BlockGeometry& geometry, double skin_depth, double refinement) {
  const BlockLayout& layout = geometry.layout();
  double thinnest = layout.air.diagonal();
  for (const auto& block : layout.blocks) {
    thinnest = std::min({thinnest, block.box.size(0), block.box.size(1), block.box.size(2)});
  }
  const double first = std::min(env("H", 0.3) * skin_depth, env("T", 0.33) * thinnest);
  GridLines lines;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> faces = geometry.faces(axis);
    std::ranges::sort(faces);
    const auto grading = [&](double face, double g) {
      int touching = 0;
      for (const auto& block : layout.blocks) touching += std::abs(block.box.low[axis] - face) < 1e-12 || std::abs(block.box.high[axis] - face) < 1e-12;
      const double f = axis == 0 && face == layout.blocks[0].box.high[0] ? env("E", 1) : axis == 0 ? env("X", 1) : 1;
      return Grading{f * first / refinement, g / refinement};
    };
    const double g = env("G", 0.7);
    lines[axis] = {layout.air.low[axis]};
    for (const double face : faces) {
      const double low = lines[axis].back();
      const auto a = grading(low, g);
      const auto b = grading(face, g);
      fill(lines[axis], face, a, b, lines[axis].size() == 1 ? low : std::clamp((low + face) / 2 + (b.first - a.first) / (2 * a.growth), low, face));
    }
    const auto air = grading(faces.back(), env("GA", g));
    fill(lines[axis], layout.air.high[axis], air, air, layout.air.high[axis]);
  }
  return lines;
}

}  // namespace fluxloop
