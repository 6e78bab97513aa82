#include "fem/cell_quadrature.h"

#include <cmath>

#include "core/gemm.h"

namespace fluxloop {

std::vector<double> CellQuadrature::laplace_matrices(std::size_t first, std::size_t count) const {
  std::vector<double> matrices(count * nodes * nodes);
  std::vector<double> scaled(gradients.size());
  for (std::size_t cell = first; cell < first + count; ++cell) {
    for (std::size_t point = 0; point < points; ++point) {
      const double root = std::sqrt(weights[cell * points + point]);
      const double* inverse = &inverse_jacobians[9 * (cell * points + point)];
      const double* reference = &gradients[3 * point * nodes];
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const Vector3 row{root * inverse[axis], root * inverse[3 + axis], root * inverse[6 + axis]};
        for (std::size_t node = 0; node < nodes; ++node) {
          scaled[(3 * point + axis) * nodes + node] = row[0] * reference[node] +
                                                      row[1] * reference[nodes + node] +
                                                      row[2] * reference[2 * nodes + node];
        }
      }
    }
    const MatrixView all{scaled.data(), 3 * points, nodes};
    multiply(all.t(), all, MatrixView{&matrices[(cell - first) * nodes * nodes], nodes, nodes});
  }
  return matrices;
}

std::vector<Point> CellQuadrature::positions(std::span<const Point> node_positions) const {
  std::vector<Point> result(cells * points);
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t node = 0; node < nodes; ++node) {
      result[i] = result[i] + values[i % points * nodes + node] *
                                  node_positions[node_numbers[i / points * nodes + node]];
    }
  }
  return result;
}

std::vector<Vector3> CellQuadrature::gradient_of(std::span<const double> field) const {
  std::vector<double> at_nodes;
  at_nodes.reserve(node_numbers.size());
  for (const std::size_t node : node_numbers) at_nodes.push_back(field[node]);
  std::vector<double> reference(3 * weights.size());
  multiply(MatrixView{at_nodes.data(), cells, nodes},
           MatrixView{gradients.data(), 3 * points, nodes}.t(),
           MatrixView{reference.data(), cells, 3 * points});
  std::vector<Vector3> result(weights.size());
  for (std::size_t i = 0; i < reference.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      result[i / 3][axis] += inverse_jacobians[3 * i + axis] * reference[i];
  }
  return result;
}

}  // namespace fluxloop
