#include "fem/eddy_current/conductors.h"

#include <algorithm>
#include <optional>

#include "core/gemm.h"

namespace fluxloop::eddy_current {

namespace {

/// Of setting a density's magnitude and removing its divergence, after which both hold.
constexpr int stranding_rounds = 10;

}  // namespace

Conductors::Conductors(Layout layout)
    : ranks_(layout.ranks),
      quadrature_(std::move(layout.quadrature)),
      nodes_(std::move(layout.further_nodes)) {
  for (const std::size_t end : layout.region_ends) {
    cell_regions_.resize(end, static_cast<int>(sample_offsets_.size()));
    sample_offsets_.push_back(3 * quadrature_.points * end);
  }
  std::vector<bool> used;
  for (const auto* some : {&nodes_, &quadrature_.node_numbers}) {
    for (const std::size_t node : *some) {
      used.resize(std::max(used.size(), node + 1));
      used[node] = true;
    }
  }
  nodes_.clear();
  std::vector<std::size_t> own_numbers(used.size());
  for (std::size_t node = 0; node < used.size(); ++node) {
    own_numbers[node] = nodes_.size();
    if (used[node]) nodes_.push_back(node);
  }
  for (std::size_t& node : quadrature_.node_numbers) node = own_numbers[node];
  make_conductance(layout, number_potentials(layout));

  at_nodes_.resize(3 * quadrature_.node_numbers.size());
  at_points_.resize(3 * quadrature_.weights.size());
  reference_.resize(at_points_.size());
}

void Conductors::make_conductance(const Layout& layout, std::span<const std::size_t> terminals) {
  if (layout.nodes.keys.empty() && !layout.method.multigrid) {
    conductance_ = std::make_unique<SparseSolver>(unknown_count_);
  } else {
    // A terminal's key is its number, and those of the nodes follow.
    std::vector<std::size_t> keys(nodes_.size());
    std::vector<Point> places(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (unknowns_[i] < 0) continue;
      places[i] = layout.nodes.positions[nodes_[i]];
      keys[i] = unknowns_[i] < std::ssize(terminals)
                    ? terminals[unknowns_[i]]
                    : layout.terminals.size() + layout.nodes.keys[nodes_[i]];
    }
    conductance_ =
        std::make_unique<SparseSolver>(ranks_, layout.method, PieceNodes{keys, places}, unknowns_);
  }
  const CellQuadrature& q = quadrature_;
  const std::size_t batch = CellQuadrature::batch_for(q.nodes);
  for (std::size_t first = 0; first < q.cells; first += batch) {
    const std::size_t count = std::min(batch, q.cells - first);
    std::vector<int> unknowns;
    for (const std::size_t node :
         std::span(q.node_numbers).subspan(first * q.nodes, count * q.nodes))
      unknowns.push_back(unknowns_[node]);
    conductance_->add_cells(unknowns, q.laplace_matrices(first, count));
  }
}

std::vector<std::size_t> Conductors::number_potentials(const Layout& layout) {
  constexpr int unset = -2;
  unknowns_.assign(nodes_.size(), -1);
  for (const std::size_t node : quadrature_.node_numbers) unknowns_[node] = unset;
  // Returns one of the nodes that it ties; others may lie in the air or on the ground.
  const auto tie = [&](std::span<const std::size_t> some, int unknown) {
    std::optional<std::size_t> tied;
    for (const std::size_t node : some) {
      const auto found = std::ranges::lower_bound(nodes_, node);
      const std::size_t index = found - nodes_.begin();
      if (found == nodes_.end() || *found != node || unknowns_[index] != unset) continue;
      unknowns_[index] = unknown;
      tied = index;
    }
    return tied;
  };
  tie(layout.ground, -1);
  std::vector<std::size_t> terminals;
  for (std::size_t i = 0; i < layout.terminals.size(); ++i) {
    const auto tied = tie(layout.terminals[i], static_cast<int>(terminals.size()));
    terminal_nodes_.push_back(tied.value_or(0));
    terminal_shares_.push_back(tied ? 1 : 0);
    if (tied) terminals.push_back(i);
  }
  std::vector<double> holders = terminal_shares_;
  ranks_.sum(holders);
  for (const std::size_t i : terminals) terminal_shares_[i] /= holders[i];
  unknown_count_ = terminals.size();
  for (int& unknown : unknowns_) {
    if (unknown == unset) unknown = static_cast<int>(unknown_count_++);
  }
  return terminals;
}

void Conductors::set_conductivities(std::span<const double> conductivities) {
  if (std::ranges::equal(conductivities, conductivities_)) return;
  conductivities_.clear();
  std::vector<double> by_cell;
  for (const int region : cell_regions_) by_cell.push_back(conductivities[region]);
  conductance_->assemble(by_cell);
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

std::vector<double> Conductors::balance(std::span<const double> entering) {
  std::vector<double> load = divergence_load();
  for (std::size_t i = 0; i < entering.size(); ++i) {
    if (terminal_shares_[i] > 0)
      load[unknowns_[terminal_nodes_[i]]] += terminal_shares_[i] * entering[i];
  }
  const std::vector<double> solution = conductance_->solve(load);
  std::vector<double> potential;
  potential.reserve(nodes_.size());
  for (const int unknown : unknowns_) potential.push_back(unknown < 0 ? 0 : solution[unknown]);
  add_gradient(potential);
  return potential;
}

Conductors::Currents Conductors::currents(std::span<const double> rate,
                                          std::span<const double> entering) {
  interpolate(rate);
  return {balance(entering), current_load()};
}

double Conductors::power(std::span<const double> potential,
                         std::span<const double> entering) const {
  double sum = 0;
  for (std::size_t i = 0; i < entering.size(); ++i)
    sum += terminal_shares_[i] * entering[i] * potential[terminal_nodes_[i]];
  ranks_.sum({&sum, 1});
  return sum;
}

std::vector<double> Conductors::stranded_load(std::span<const double> rate) {
  set_conductivities(std::array{0.0, 1.0});
  interpolate(rate);
  balance({});
  const std::size_t count = quadrature_.weights.size();
  for (int round = 0; round < stranding_rounds; ++round) {
    for (std::size_t point = 0; point < count; ++point) {
      const double size =
          norm({at_points_[point], at_points_[count + point], at_points_[2 * count + point]});
      for (std::size_t axis = 0; size > 0 && axis < 3; ++axis)
        at_points_[axis * count + point] /= size;
    }
    balance({});
  }
  return current_load();
}

}  // namespace fluxloop::eddy_current
