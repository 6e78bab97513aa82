#pragma once

#include <span>
#include <vector>

#include "core/space.h"

namespace fluxloop {

/// What it takes to integrate over some cells, at the points of a Gauss rule. On a surface the
/// third reference direction is zero, and gradients are tangential.
struct CellQuadrature {
  std::size_t cells = 0;
  std::size_t points = 0;                 ///< In one cell.
  std::size_t nodes = 0;                  ///< In one cell.
  std::vector<std::size_t> node_numbers;  ///< [cell][node]
  std::vector<double> values;             ///< Of the shape functions: [point][node].
  std::vector<double> gradients;          ///< On the reference cell: [point][direction][node].
  std::vector<double> weights;            ///< With the Jacobian's determinant: [cell][point].
  std::vector<double> inverse_jacobians;  ///< [cell][point][reference direction][direction]

  /// How many cells with so many nodes to take at a time, for their matrices to need little memory.
  [[nodiscard]] static std::size_t batch_for(std::size_t nodes) {
    return 1 + (1 << 20) / (nodes * nodes);
  }

  /// The integrals of grad(u) . grad(v), as [cell][node][node].
  [[nodiscard]] std::vector<double> laplace_matrices() const { return laplace_matrices(0, cells); }
  /// Of `count` cells only.
  [[nodiscard]] std::vector<double> laplace_matrices(std::size_t first, std::size_t count) const;
  /// Where the points lie, as [cell][point].
  [[nodiscard]] std::vector<Point> positions(std::span<const Point> node_positions) const;
  /// The unit normal of a surface at one of [cell][point].
  [[nodiscard]] Vector3 normal(std::size_t point) const {
    const double* row = &inverse_jacobians[9 * point + 6];
    return {row[0], row[1], row[2]};
  }
  /// The gradient of a field that is given at the nodes, as [cell][point].
  [[nodiscard]] std::vector<Vector3> gradient_of(std::span<const double> field) const;
};

}  // namespace fluxloop
