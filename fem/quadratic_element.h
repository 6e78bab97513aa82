#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fem/cell_quadrature.h"
#include "meshes/mesh.h"
#include "parallel/world.h"

namespace fluxloop {

/// deal.II's Lagrange element of degree 2 on one shape, isoparametric on the cells of a `Mesh`.
/// deal.II's own triangulations cannot hold curved tetrahedra with sheets between them.
class QuadraticElement {
 public:
  /// Where a point lies against a volume's cell, and the shape functions' gradients there.
  struct Location {
    double outside = 0;  ///< How far it lies beyond the reference cell; not above zero if within.
    std::vector<Vector3> gradients;
  };

  /// Its Gauss rule is repeated `copies` times along each edge, which must be a power of two.
  [[nodiscard]] static const QuadraticElement& of(Shape shape, unsigned copies = 1);

  QuadraticElement(Shape shape, unsigned copies);
  ~QuadraticElement();
  QuadraticElement(const QuadraticElement&) = delete;
  QuadraticElement& operator=(const QuadraticElement&) = delete;

  /// Without the weights and the Jacobians.
  [[nodiscard]] CellQuadrature rule(const Part& part) const;
  /// A cell that folds over where it curves is taken as straight, which Gmsh's meshes need here and
  /// there. Throws InputError if many do, or if that does not help. Collective, for ranks that
  /// each have a piece of the part.
  [[nodiscard]] CellQuadrature quadrature(const Mesh& mesh, const Part& part,
                                          const World& ranks = World::alone()) const;
  [[nodiscard]] Location locate(const Mesh& mesh, std::span<const std::size_t> cell,
                                const Point& point) const;
  /// The gradients of the shape functions of a volume's cell, at the middle of one of its faces.
  [[nodiscard]] std::vector<Vector3> gradients_on_face(const Mesh& mesh,
                                                       std::span<const std::size_t> cell,
                                                       std::size_t face) const;

 private:
  struct Reference;
  std::unique_ptr<Reference> reference_;
};

}  // namespace fluxloop
