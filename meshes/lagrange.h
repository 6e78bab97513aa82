#pragma once

#include <span>
#include <vector>

#include "meshes/mesh.h"

namespace fluxloop {

/// Lagrange's shape functions on evenly spaced nodes of the unit tetrahedron or cube. deal.II has
/// none above degree 2 on tetrahedra, and a surrogate must evaluate them without it.
class LagrangeElement {
 public:
  static constexpr int max_degree = 4;

  LagrangeElement(Shape shape, int degree);
  /// Of degree 1 or 2, with its nodes in Gmsh's order.
  [[nodiscard]] static LagrangeElement of_mesh(Shape shape, int degree);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  [[nodiscard]] const std::vector<Point>& places() const { return places_; }
  /// Writes [value, d/dx, d/dy, d/dz][node].
  void evaluate(const Point& place, std::span<double> out) const;
  /// How far a place lies beyond the cell; not above zero if it lies within.
  [[nodiscard]] double outside(const Point& place) const;

 private:
  /// A linear function that is zero on one face and one opposite to it.
  struct Coordinate {
    double offset;
    Vector3 gradient;

    [[nodiscard]] double at(const Point& place) const { return offset + dot(gradient, place); }
  };

  void set_places(std::vector<Point> places);

  int degree_;
  std::vector<Coordinate> coordinates_;
  std::vector<Point> places_;
  std::vector<std::size_t> steps_;  ///< The degree times each coordinate, as [node][coordinate].
};

}  // namespace fluxloop
