#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/nodal_space.h"

namespace fluxloop {

/// The planes that cut space into the cells of a tensor-product grid, increasing along each axis.
using GridLines = std::array<std::vector<double>, 3>;

/// Continuous Lagrange elements on a tensor-product grid. Cells, nodes and the nodes within a cell
/// are each numbered with x running fastest and z slowest.
class GridSpace final : public NodalSpace {
 public:
  /// `support` holds a cell's nodes along one edge, increasing from 0 to 1.
  GridSpace(GridLines lines, std::vector<double> support);

  [[nodiscard]] const GridLines& lines() const { return lines_; }
  [[nodiscard]] const std::vector<double>& support() const { return support_; }
  [[nodiscard]] std::size_t degree() const { return support_.size() - 1; }
  [[nodiscard]] std::size_t cells(std::size_t axis) const { return lines_[axis].size() - 1; }
  [[nodiscard]] std::size_t nodes(std::size_t axis) const { return cells(axis) * degree() + 1; }
  [[nodiscard]] std::size_t node_count() const override { return nodes(0) * nodes(1) * nodes(2); }
  [[nodiscard]] std::size_t nodes_per_cell() const override {
    return support_.size() * support_.size() * support_.size();
  }

  [[nodiscard]] Box cell_box(std::size_t cell) const;
  [[nodiscard]] std::vector<std::size_t> nodes_of(std::size_t cell) const override;
  [[nodiscard]] Point centre_of(std::size_t cell) const override { return cell_box(cell).centre(); }
  /// A point outside the grid gets the nearest cell.
  void find_cells(const Point& point, std::vector<std::size_t>& found) const override;
  void shape_functions(std::size_t cell, const Point& point, std::span<double> out) const override;

 private:
  [[nodiscard]] std::array<std::size_t, 3> position(std::size_t cell) const;

  GridLines lines_;
  std::vector<double> support_;
};

}  // namespace fluxloop
