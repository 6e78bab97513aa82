#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/grid_space.h"
#include "fem/cell_quadrature.h"

namespace fluxloop {

/// For each axis, whether a field is zero on the grid's lower and upper face.
using FixedFaces = std::array<std::array<bool, 2>, 3>;

/// The eigenfunctions of -d2/dx2 along one axis, orthonormal under the mass matrix.
struct AxisModes {
  std::vector<double> eigenvalues;
  std::vector<double> vectors;  ///< [mode][node], zero at a fixed end.
};

/// Scalar Lagrange elements from deal.II on a tensor-product grid, numbered as `space` numbers
/// them.
///
/// Along an unbounded axis the last cell is an infinite element: its coordinate t, from 0 to 1,
/// stands for t / (1 - t) of its length. Its polynomials are then those in the inverse of a
/// distance, and the grid stays a tensor product. `space` knows nothing of that, and gives no field
/// there.
class Discretisation {
 public:
  Discretisation(const GridLines& lines, int degree, const std::array<bool, 3>& unbounded);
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

  /// How much longer than in the grid a line is, at a share of a cell's length.
  [[nodiscard]] double stretch(std::size_t axis, bool is_last, double share) const;

  std::array<bool, 3> unbounded_;
  std::unique_ptr<Mesh> mesh_;
  GridSpace space_;
};

}  // namespace fluxloop
