#include "fem/discretisation.h"

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/fe/mapping_cartesian.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/lapack_full_matrix.h>
#include <deal.II/lac/vector.h>

#include <algorithm>
#include <cmath>

namespace fluxloop {
namespace {

std::vector<double> gauss_lobatto_points(int degree) {
  const dealii::QGaussLobatto<1> rule(degree + 1);
  std::vector<double> points;
  for (const auto& point : rule.get_points()) points.push_back(point[0]);
  return points;
}

Point to_point(const dealii::Point<3>& point) {
  return {point[0], point[1], point[2]};
}

}  // namespace

struct Discretisation::Mesh {
  explicit Mesh(int degree) : element(degree), rule(degree + 1) {}

  dealii::Triangulation<3> triangulation;
  dealii::FE_Q<3> element;
  dealii::QGauss<3> rule;
  dealii::DoFHandler<3> dofs{triangulation};
  std::vector<dealii::DoFHandler<3>::active_cell_iterator> cells;
};

Discretisation::Discretisation(const GridLines& lines, int degree,
                               const std::array<bool, 3>& unbounded)
    : unbounded_(unbounded),
      mesh_(std::make_unique<Mesh>(degree)),
      space_(lines, gauss_lobatto_points(degree)) {
  std::vector<std::vector<double>> steps(3);
  dealii::Point<3> low;
  dealii::Point<3> high;
  for (unsigned axis = 0; axis < 3; ++axis) {
    low[axis] = lines[axis].front();
    high[axis] = lines[axis].back();
    for (std::size_t i = 1; i < lines[axis].size(); ++i) {
      steps[axis].push_back(lines[axis][i] - lines[axis][i - 1]);
    }
  }
  dealii::GridGenerator::subdivided_hyper_rectangle(mesh_->triangulation, steps, low, high);
  mesh_->dofs.distribute_dofs(mesh_->element);

  const auto& lexicographic = mesh_->element.get_poly_space_numbering();
  std::vector<dealii::types::global_dof_index> numbers(mesh_->dofs.n_dofs());
  std::vector<dealii::types::global_dof_index> own(mesh_->element.n_dofs_per_cell());
  std::vector<std::size_t> found;
  mesh_->cells.resize(mesh_->triangulation.n_active_cells());
  for (const auto& cell : mesh_->dofs.active_cell_iterators()) {
    space_.find_cells(to_point(cell->center()), found);
    mesh_->cells[found.front()] = cell;
    cell->get_dof_indices(own);
    const auto nodes = space_.nodes_of(found.front());
    for (std::size_t i = 0; i < own.size(); ++i) numbers[own[i]] = nodes[lexicographic[i]];
  }
  mesh_->dofs.renumber_dofs(numbers);
}

Discretisation::~Discretisation() = default;

std::size_t Discretisation::cell_count() const {
  return mesh_->cells.size();
}

double Discretisation::stretch(std::size_t axis, bool is_last, double share) const {
  return is_last && unbounded_[axis] ? 1 / ((1 - share) * (1 - share)) : 1;
}

CellQuadrature Discretisation::quadrature(std::span<const std::size_t> cells) const {
  const auto& element = mesh_->element;
  CellQuadrature result{cells.size(), mesh_->rule.size(), element.n_dofs_per_cell()};
  result.gradients.resize(3 * result.points * result.nodes);
  for (unsigned point = 0; point < result.points; ++point) {
    for (unsigned node = 0; node < result.nodes; ++node) {
      result.values.push_back(element.shape_value(node, mesh_->rule.point(point)));
      const auto gradient = element.shape_grad(node, mesh_->rule.point(point));
      for (unsigned axis = 0; axis < 3; ++axis) {
        result.gradients[(3 * point + axis) * result.nodes + node] = gradient[axis];
      }
    }
  }
  const dealii::MappingCartesian<3> mapping;
  dealii::FEValues<3> values(mapping, element, mesh_->rule,
                             dealii::update_JxW_values | dealii::update_inverse_jacobians);
  std::vector<dealii::types::global_dof_index> nodes(result.nodes);
  for (const std::size_t cell : cells) {
    values.reinit(mesh_->cells[cell]);
    mesh_->cells[cell]->get_dof_indices(nodes);
    result.node_numbers.insert(result.node_numbers.end(), nodes.begin(), nodes.end());
    for (unsigned point = 0; point < result.points; ++point) {
      Vector3 stretches{};
      for (unsigned axis = 0; axis < 3; ++axis) {
        stretches[axis] = stretch(axis, mesh_->cells[cell]->at_boundary(2 * axis + 1),
                                  mesh_->rule.point(point)[axis]);
      }
      result.weights.push_back(values.JxW(point) * stretches[0] * stretches[1] * stretches[2]);
      for (unsigned i = 0; i < 9; ++i) {
        result.inverse_jacobians.push_back(values.inverse_jacobian(point)[i / 3][i % 3] /
                                           stretches[i % 3]);
      }
    }
  }
  return result;
}

std::vector<std::size_t> Discretisation::boundary_nodes(const Box& box) const {
  const Box reach = box.padded(1e-10 * box.diagonal());
  std::vector<std::size_t> result;
  std::vector<dealii::types::global_dof_index> nodes(mesh_->element.n_dofs_per_face());
  for (const auto& cell : mesh_->cells) {
    for (const auto& face : cell->face_iterators()) {
      if (!face->at_boundary() || !reach.contains(to_point(face->center()))) continue;
      face->get_dof_indices(nodes);
      result.insert(result.end(), nodes.begin(), nodes.end());
    }
  }
  return result;
}

AxisModes Discretisation::modes_along(std::size_t axis, std::array<bool, 2> fixed) const {
  const auto degree = static_cast<unsigned>(space_.degree());
  const dealii::FE_Q<1> element(degree);
  const dealii::QGauss<1> rule(degree + 1);
  const auto& lexicographic = element.get_poly_space_numbering();
  const std::size_t first = fixed[0] ? 1 : 0;
  const std::size_t count = space_.nodes(axis) - first - (fixed[1] ? 1 : 0);

  dealii::LAPACKFullMatrix<double> stiffness(count);
  dealii::LAPACKFullMatrix<double> mass(count);
  for (std::size_t cell = 0; cell < space_.cells(axis); ++cell) {
    const double length = space_.lines()[axis][cell + 1] - space_.lines()[axis][cell];
    for (unsigned i = 0; i <= degree; ++i) {
      for (unsigned j = 0; j <= degree; ++j) {
        // The index of a fixed first node wraps around, and is passed over like that of a last one.
        const std::size_t row = cell * degree + lexicographic[i] - first;
        const std::size_t column = cell * degree + lexicographic[j] - first;
        for (unsigned q = 0; q < rule.size() && row < count && column < count; ++q) {
          const auto& x = rule.point(q);
          const double size = length * stretch(axis, cell + 1 == space_.cells(axis), x[0]);
          stiffness(row, column) +=
              element.shape_grad(i, x) * element.shape_grad(j, x) * rule.weight(q) / size;
          mass(row, column) +=
              element.shape_value(i, x) * element.shape_value(j, x) * rule.weight(q) * size;
        }
      }
    }
  }
  std::vector<dealii::Vector<double>> vectors(count);
  stiffness.compute_generalized_eigenvalues_symmetric(mass, vectors);
  AxisModes modes{{}, std::vector<double>(count * space_.nodes(axis))};
  for (std::size_t mode = 0; mode < count; ++mode) {
    modes.eigenvalues.push_back(stiffness.eigenvalue(mode).real());
    std::copy_n(vectors[mode].begin(), count, &modes.vectors[mode * space_.nodes(axis) + first]);
  }
  return modes;
}

}  // namespace fluxloop
