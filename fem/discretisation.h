#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/grid_space.h"

namespace fluxloop {

/// What it takes to integrate over some cells, at the points of a Gauss rule.
struct CellQuadrature {
  std::size_t cells = 0;
  std::size_t points = 0;                 ///< In one cell.
  std::size_t nodes = 0;                  ///< In one cell.
  std::vector<std::size_t> node_numbers;  ///< [cell][node]
  std::vector<double> values;             ///< Of the shape functions: [point][node].
  std::vector<double> gradients;          ///< On the reference cell: [point][direction][node].
  std::vector<double> weights;            ///< With the Jacobian's determinant: [cell][point].
  std::vector<double> inverse_jacobians;  ///< [cell][point][reference direction][direction]

  /// The integrals of grad(u) . grad(v), as [cell][node][node].
  [[nodiscard]] std::vector<double> laplace_matrices() const;
};

/// For each axis, whether a field is zero on the grid's lower and upper face.
using FixedFaces = std::array<std::array<bool, 2>, 3>;

/// The eigenfunctions of -d2/dx2 along one axis, orthonormal under the mass matrix.
struct AxisModes {
  std::vector<double> eigenvalues;
  std::vector<double> vectors;  ///< [mode][node], zero at a fixed end.
};

/// Scalar Lagrange elements from deal.II on a tensor-product grid, numbered as `space` numbers
/// them.
class Discretisation {
 public:
  Discretisation(const GridLines& lines, int degree);
  ~Discretisation();
  Discretisation(const Discretisation&) = delete;
  Discretisation& operator=(const Discretisation&) = delete;

  [[nodiscard]] const GridSpace& space() const { return space_; }
  [[nodiscard]] std::size_t cell_count() const;
  [[nodiscard]] CellQuadrature quadrature(std::span<const std::size_t> cells) const;
  /// The nodes of the boundary faces whose centres lie in the box. Some come more than once.
  [[nodiscard]] std::vector<std::size_t> boundary_nodes(const Box& box) const;
  [[nodiscard]] AxisModes modes_along(std::size_t axis, std::array<bool, 2> fixed) const;

 private:
  struct Mesh;
  std::unique_ptr<Mesh> mesh_;
  GridSpace space_;
};

}  // namespace fluxloop
