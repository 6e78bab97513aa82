#include "core/grid_space.h"

#include <algorithm>
#include <stdexcept>

#include "core/lagrange_line.h"

namespace fluxloop {

GridSpace::GridSpace(GridLines lines, std::vector<double> support)
    : lines_(std::move(lines)), support_(std::move(support)) {
  if (support_.size() < 2 || support_.size() > LagrangeLine::max_support) {
    throw std::invalid_argument("a grid space has a degree from 1 to 7");
  }
}

std::array<std::size_t, 3> GridSpace::position(std::size_t cell) const {
  return {cell % cells(0), cell / cells(0) % cells(1), cell / (cells(0) * cells(1))};
}

Box GridSpace::cell_box(std::size_t cell) const {
  const auto [i, j, k] = position(cell);
  return {{lines_[0][i], lines_[1][j], lines_[2][k]},
          {lines_[0][i + 1], lines_[1][j + 1], lines_[2][k + 1]}};
}

std::vector<std::size_t> GridSpace::nodes_of(std::size_t cell) const {
  const auto [i, j, k] = position(cell);
  std::vector<std::size_t> result;
  result.reserve(nodes_per_cell());
  for (std::size_t z = k * degree(); z <= (k + 1) * degree(); ++z) {
    for (std::size_t y = j * degree(); y <= (j + 1) * degree(); ++y) {
      for (std::size_t x = i * degree(); x <= (i + 1) * degree(); ++x) {
        result.push_back(x + nodes(0) * (y + nodes(1) * z));
      }
    }
  }
  return result;
}

void GridSpace::find_cells(const Point& point, std::vector<std::size_t>& found) const {
  std::array<std::size_t, 3> first{};
  std::array<std::size_t, 3> last{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto inner = std::span(lines_[axis]).subspan(1, cells(axis) - 1);
    const auto cell_at = [&](double x) {
      return static_cast<std::size_t>(std::ranges::lower_bound(inner, x) - inner.begin());
    };
    const double slack = 1e-12 * (lines_[axis].back() - lines_[axis].front());
    first[axis] = cell_at(point[axis] - slack);
    last[axis] = cell_at(point[axis] + slack);
  }
  found.clear();
  for (std::size_t k = first[2]; k <= last[2]; ++k) {
    for (std::size_t j = first[1]; j <= last[1]; ++j) {
      for (std::size_t i = first[0]; i <= last[0]; ++i) {
        found.push_back(i + cells(0) * (j + cells(1) * k));
      }
    }
  }
}

void GridSpace::shape_functions(std::size_t cell, const Point& point, std::span<double> out) const {
  const Box box = cell_box(cell);
  const LagrangeLine x(support_, box.low[0], box.high[0], point[0]);
  const LagrangeLine y(support_, box.low[1], box.high[1], point[1]);
  const LagrangeLine z(support_, box.low[2], box.high[2], point[2]);
  const std::size_t count = nodes_per_cell();
  std::size_t node = 0;
  for (std::size_t k = 0; k < support_.size(); ++k) {
    for (std::size_t j = 0; j < support_.size(); ++j) {
      for (std::size_t i = 0; i < support_.size(); ++i, ++node) {
        out[node] = x.values[i] * y.values[j] * z.values[k];
        out[count + node] = x.slopes[i] * y.values[j] * z.values[k];
        out[2 * count + node] = x.values[i] * y.slopes[j] * z.values[k];
        out[3 * count + node] = x.values[i] * y.values[j] * z.slopes[k];
      }
    }
  }
}

}  // namespace fluxloop
