#include "fem/eddy_current/conductors.h"

#include <algorithm>

#include "core/gemm.h"

namespace fluxloop::eddy_current {

Conductors::Conductors(const Discretisation& grid, const BlockGeometry& geometry) {
  std::vector<std::size_t> cells;
  for (int region = 1; region < std::ssize(geometry.layout().regions); ++region) {
    for (std::size_t cell = 0; cell < grid.cell_count(); ++cell) {
      if (geometry.region_at(grid.space().cell_box(cell).centre()) == region) cells.push_back(cell);
    }
    cell_regions_.resize(cells.size(), region);
    sample_offsets_.push_back(cells.size());
  }
  quadrature_ = grid.quadrature(cells);
  for (std::size_t& offset : sample_offsets_) offset *= 3 * quadrature_.points;
  nodes_ = quadrature_.node_numbers;
  std::ranges::sort(nodes_);
  nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());
  for (std::size_t& node : quadrature_.node_numbers) {
    node = static_cast<std::size_t>(std::ranges::lower_bound(nodes_, node) - nodes_.begin());
  }
  number_potentials(grid, geometry.layout());
  terminal_node_ = static_cast<std::size_t>(std::ranges::find(unknowns_, 0) - unknowns_.begin());

  std::vector<int> cell_unknowns;
  for (const std::size_t node : quadrature_.node_numbers) cell_unknowns.push_back(unknowns_[node]);
  conductance_ = std::make_unique<SparseCholesky>(
      unknown_count_, std::array{CellBlock{cell_unknowns, quadrature_.laplace_matrices()}});

  at_nodes_.resize(3 * quadrature_.node_numbers.size());
  at_points_.resize(3 * quadrature_.weights.size());
  reference_.resize(at_points_.size());
}

void Conductors::number_potentials(const Discretisation& grid, const BlockLayout& layout) {
  constexpr int unset = -2;
  std::vector<int> on_grid(grid.space().node_count(), unset);
  for (const std::size_t node : grid.boundary_nodes(layout.terminal)) on_grid[node] = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (layout.mirrors[axis] != Mirror::flux_parallel) continue;
    Box mirror = layout.air;
    mirror.high[axis] = 0;
    for (const std::size_t node : grid.boundary_nodes(mirror)) on_grid[node] = -1;
  }
  if (layout.planar) {
    Box far_face = layout.air;
    far_face.low[2] = far_face.high[2];
    for (const std::size_t node : grid.boundary_nodes(far_face)) on_grid[node] = -1;
  }
  unknown_count_ = 1;
  for (const std::size_t node : nodes_) {
    unknowns_.push_back(on_grid[node] == unset ? static_cast<int>(unknown_count_++)
                                               : on_grid[node]);
  }
}

void Conductors::set_conductivities(std::span<const double> conductivities) {
  if (std::ranges::equal(conductivities, conductivities_)) return;
  conductivities_.clear();
  std::vector<double> by_cell;
  for (const int region : cell_regions_) by_cell.push_back(conductivities[region]);
  conductance_->factorise(by_cell);
  conducting_weights_ = quadrature_.weights;
  for (std::size_t i = 0; i < conducting_weights_.size(); ++i) {
    conducting_weights_[i] *= by_cell[i / quadrature_.points];
  }
  conductivities_.assign(conductivities.begin(), conductivities.end());
}

void Conductors::interpolate(std::span<const double> field) {
  const CellQuadrature& q = quadrature_;
  std::size_t next = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const std::size_t node : q.node_numbers)
      at_nodes_[next++] = field[axis * nodes_.size() + node];
  }
  multiply(MatrixView{at_nodes_.data(), 3 * q.cells, q.nodes},
           MatrixView{q.values.data(), q.points, q.nodes}.t(),
           MatrixView{at_points_.data(), 3 * q.cells, q.points});
}

std::vector<double> Conductors::divergence_load() {
  const CellQuadrature& q = quadrature_;
  const std::size_t count = q.weights.size();
  for (std::size_t point = 0; point < count; ++point) {
    for (std::size_t direction = 0; direction < 3; ++direction) {
      const double* row = &q.inverse_jacobians[9 * point + 3 * direction];
      reference_[3 * point + direction] =
          conducting_weights_[point] *
          (row[0] * at_points_[point] + row[1] * at_points_[count + point] +
           row[2] * at_points_[2 * count + point]);
    }
  }
  multiply(MatrixView{reference_.data(), q.cells, 3 * q.points},
           MatrixView{q.gradients.data(), 3 * q.points, q.nodes},
           MatrixView{at_nodes_.data(), q.cells, q.nodes});
  std::vector<double> load(unknown_count_);
  for (std::size_t i = 0; i < q.node_numbers.size(); ++i) {
    if (const int unknown = unknowns_[q.node_numbers[i]]; unknown >= 0)
      load[unknown] -= at_nodes_[i];
  }
  return load;
}

void Conductors::add_gradient(std::span<const double> potential) {
  const CellQuadrature& q = quadrature_;
  for (std::size_t i = 0; i < q.node_numbers.size(); ++i)
    at_nodes_[i] = potential[q.node_numbers[i]];
  multiply(MatrixView{at_nodes_.data(), q.cells, q.nodes},
           MatrixView{q.gradients.data(), 3 * q.points, q.nodes}.t(),
           MatrixView{reference_.data(), q.cells, 3 * q.points});
  const std::size_t count = q.weights.size();
  for (std::size_t point = 0; point < count; ++point) {
    const double* inverse = &q.inverse_jacobians[9 * point];
    const double* gradient = &reference_[3 * point];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      at_points_[axis * count + point] += inverse[axis] * gradient[0] +
                                          inverse[3 + axis] * gradient[1] +
                                          inverse[6 + axis] * gradient[2];
    }
  }
}

std::vector<double> Conductors::current_load() {
  const CellQuadrature& q = quadrature_;
  const std::size_t count = q.weights.size();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t point = 0; point < count; ++point) {
      at_points_[axis * count + point] *= -conducting_weights_[point];
    }
  }
  multiply(MatrixView{at_points_.data(), 3 * q.cells, q.points},
           MatrixView{q.values.data(), q.points, q.nodes},
           MatrixView{at_nodes_.data(), 3 * q.cells, q.nodes});
  std::vector<double> load(3 * nodes_.size());
  std::size_t next = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const std::size_t node : q.node_numbers)
      load[axis * nodes_.size() + node] += at_nodes_[next++];
  }
  return load;
}

std::vector<double> Conductors::weighted_samples() const {
  const std::size_t count = quadrature_.weights.size();
  std::vector<double> result(3 * count);
  for (std::size_t point = 0; point < count; ++point) {
    const double root = std::sqrt(quadrature_.weights[point]);
    for (std::size_t axis = 0; axis < 3; ++axis)
      result[3 * point + axis] = root * at_points_[axis * count + point];
  }
  return result;
}

std::vector<double> Conductors::samples(std::span<const double> field) {
  interpolate(field);
  return weighted_samples();
}

std::vector<double> Conductors::gradient_samples(std::span<const double> potential) {
  std::ranges::fill(at_points_, 0);
  add_gradient(potential);
  return weighted_samples();
}

Conductors::Currents Conductors::currents(std::span<const double> rate, double current) {
  interpolate(rate);
  std::vector<double> load = divergence_load();
  load[0] += current;
  const std::vector<double> solution = conductance_->solve(load);
  Currents result;
  result.potential.reserve(nodes_.size());
  for (const int unknown : unknowns_)
    result.potential.push_back(unknown < 0 ? 0 : solution[unknown]);
  add_gradient(result.potential);
  result.load = current_load();
  return result;
}

}  // namespace fluxloop::eddy_current
