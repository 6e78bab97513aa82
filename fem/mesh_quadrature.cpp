#include "fem/mesh_quadrature.h"

#include <deal.II/base/quadrature_lib.h>

namespace fluxloop {

CellQuadrature mesh_quadrature(const MeshSpace& space, std::span<const std::size_t> cells) {
  using Rule = dealii::Quadrature<3>;
  const VolumeMesh& mesh = space.mesh();
  const Rule rule = mesh.shape() == Shape::tetrahedron
                        ? Rule(dealii::QWitherdenVincentSimplex<3>(space.degree(), false))
                        : Rule(dealii::QGauss<3>(space.degree() + 1));
  CellQuadrature result{cells.size(), rule.size(), space.nodes_per_cell()};
  std::vector<std::vector<double>> geometry;
  std::vector<double> shapes(4 * result.nodes);
  for (const auto& point : rule.get_points()) {
    geometry.push_back(mesh.shapes_at({point[0], point[1], point[2]}));
    space.element().evaluate({point[0], point[1], point[2]}, shapes);
    const auto split = shapes.begin() + static_cast<std::ptrdiff_t>(result.nodes);
    result.values.insert(result.values.end(), shapes.begin(), split);
    result.gradients.insert(result.gradients.end(), split, shapes.end());
  }
  result.node_numbers.reserve(result.cells * result.nodes);
  result.weights.reserve(result.cells * result.points);
  result.inverse_jacobians.reserve(9 * result.cells * result.points);
  std::vector<Point> places;
  for (const std::size_t cell : cells) {
    places.clear();
    for (const std::size_t node : mesh.cell(cell)) places.push_back(mesh.nodes()[node]);
    std::ranges::copy(space.nodes_of(cell), std::back_inserter(result.node_numbers));
    for (unsigned point = 0; point < rule.size(); ++point) {
      const Jacobian jacobian(places, std::span(geometry[point]).subspan(places.size()));
      result.weights.push_back(rule.weight(point) * std::abs(jacobian.determinant));
      for (const Vector3& row : jacobian.inverse)
        result.inverse_jacobians.insert(result.inverse_jacobians.end(), row.begin(), row.end());
    }
  }
  return result;
}

}  // namespace fluxloop
