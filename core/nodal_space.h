#pragma once

#include <span>
#include <vector>

#include "core/space.h"

namespace fluxloop {

/// Continuous scalar elements on some cells, as far as it takes to evaluate a field in them.
class NodalSpace {
 public:
  virtual ~NodalSpace() = default;

  [[nodiscard]] virtual std::size_t node_count() const = 0;
  [[nodiscard]] virtual std::size_t nodes_per_cell() const = 0;
  [[nodiscard]] virtual std::vector<std::size_t> nodes_of(std::size_t cell) const = 0;
  [[nodiscard]] virtual Point centre_of(std::size_t cell) const = 0;

  /// Replaces `found` with the cells that hold the point: several if it lies on a face.
  virtual void find_cells(const Point& point, std::vector<std::size_t>& found) const = 0;
  /// The cell's shape functions at a point, as [value, d/dx, d/dy, d/dz][node].
  virtual void shape_functions(std::size_t cell, const Point& point,
                               std::span<double> out) const = 0;
};

}  // namespace fluxloop
