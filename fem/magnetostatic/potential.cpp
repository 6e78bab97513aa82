#include "fem/magnetostatic/potential.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace fluxloop::magnetostatic {
namespace {

constexpr double boundary_tolerance = 1e-5;
constexpr std::size_t max_boundary_iterations = 100;

}  // namespace

void add_scaled(Response& a, double factor, const Response& b) {
  add_scaled(a.potential, factor, b.potential);
  for (std::size_t axis = 0; axis < 3; ++axis) add_scaled(a.moments[axis], factor, b.moments[axis]);
}

PotentialSolver::PotentialSolver(World ranks, SteelLayout layout)
    : ranks_(std::move(ranks)),
      mesh_(std::move(layout.mesh)),
      origin_(layout.origin),
      unknowns_(mesh_.nodes.size(), -1),
      boundary_(std::move(layout.boundary)) {
  std::vector<bool> numbered(mesh_.nodes.size());
  for (const std::size_t node : boundary_.nodes) numbered[node] = true;
  for (const Part& part : mesh_.parts) {
    for (const std::size_t node : part.nodes) {
      if (numbered[node]) continue;
      numbered[node] = true;
      unknowns_[node] = static_cast<int>(unknown_count_++);
    }
  }
  matrix_ = std::make_unique<SparseSolver>(ranks_, layout.method,
                                           PieceNodes{layout.keys, mesh_.nodes}, unknowns_);
  blocks_.reserve(mesh_.parts.size());
  for (const Part& part : mesh_.parts) {
    CellQuadrature quadrature = QuadraticElement::of(part.shape).quadrature(mesh_, part, ranks_);
    const auto [region, steel] = layout.materials[blocks_.size()];
    Block& block =
        blocks_.emplace_back(Block{&part, region, steel, {}, quadrature.laplace_matrices()});
    if (block.steel) block.quadrature = std::move(quadrature);
    std::vector<int> unknowns;
    for (const std::size_t node : part.nodes) unknowns.push_back(unknowns_[node]);
    matrix_->add_cells(unknowns, block.matrices);
  }
  place_dipoles(std::move(layout.dipoles));
}

void PotentialSolver::place_dipoles(BoxTree tree) {
  std::vector<Point> positions;
  std::vector<double> reaches;
  for (const Block& block : blocks_) {
    if (!block.steel) continue;
    std::ranges::copy(block.quadrature.positions(mesh_.nodes), std::back_inserter(positions));
    for (std::size_t cell = 0; cell < block.part->size(); ++cell) {
      owners_.resize(owners_.size() + block.quadrature.points, steel_cells_.size());
      reaches.resize(owners_.size(), mesh_.box_of(block.part->cell(cell)).diagonal());
      steel_cells_.push_back({block.part, cell, block.region});
    }
  }
  dipoles_ = std::make_unique<DipoleTree>(positions, reaches, std::move(tree));
}

void PotentialSolver::set_susceptibilities(std::span<const double> susceptibilities) {
  if (std::ranges::equal(susceptibilities, susceptibilities_)) return;
  susceptibilities_.clear();
  units_.clear();
  std::vector<double> factors;
  for (const Block& block : blocks_) {
    factors.resize(factors.size() + block.part->size(),
                   susceptibilities[block.region] + (block.part->is_surface() ? 0 : 1));
  }
  matrix_->assemble(factors);
  susceptibilities_.assign(susceptibilities.begin(), susceptibilities.end());
}

void PotentialSolver::add_load(const Block& block, double factor, std::span<const double> field,
                               std::vector<double>& load) const {
  const std::size_t count = info(block.part->shape).parents.size();
  const std::vector<std::size_t>& nodes = block.part->nodes;
  // The matrices are symmetric, so a row serves as a column.
  for (std::size_t i = 0; factor != 0 && i < nodes.size(); ++i) {
    const double value = factor * field[nodes[i]];
    for (std::size_t j = 0; value != 0 && j < count; ++j) {
      if (const int unknown = unknowns_[nodes[i - i % count + j]]; unknown >= 0)
        load[unknown] += value * block.matrices[i * count + j];
    }
  }
}

Response PotentialSolver::solve(std::span<const double> boundary_values,
                                std::span<const double> drives,
                                std::span<const double> driver) const {
  Response response{std::vector<double>(mesh_.nodes.size())};
  for (std::size_t i = 0; !boundary_values.empty() && i < boundary_.nodes.size(); ++i)
    response.potential[boundary_.nodes[i]] = boundary_values[boundary_.indices[i]];
  std::vector<double> load(unknown_count_);
  for (const Block& block : blocks_) {
    // Only the air reaches the boundary.
    block.steel ? add_load(block, drives[block.region], driver, load)
                : add_load(block, -1, response.potential, load);
  }
  const std::vector<double> solution = matrix_->solve(load);
  for (std::size_t node = 0; node < unknowns_.size(); ++node) {
    if (unknowns_[node] >= 0) response.potential[node] = solution[unknowns_[node]];
  }

  std::vector<Vector3> moments;
  for (const Block& block : blocks_) {
    if (!block.steel) continue;
    std::vector<double> field;
    add_scaled(field, drives[block.region], driver);
    add_scaled(field, -susceptibilities_[block.region], response.potential);
    const std::vector<Vector3> magnetisation = block.quadrature.gradient_of(field);
    for (std::size_t i = 0; i < magnetisation.size(); ++i)
      moments.push_back(block.quadrature.weights[i] * magnetisation[i]);
  }
  response.moments = dipoles_->gather(moments);
  return response;
}

std::vector<double> PotentialSolver::boundary_potential(const Response& response) const {
  std::vector<double> values;
  for (const Point& point : boundary_.points)
    values.push_back(dipoles_->potential(response.moments, point));
  ranks_.sum(values);
  return values;
}

std::vector<double> PotentialSolver::coordinate(std::size_t axis) const {
  std::vector<double> values;
  for (const Point& node : mesh_.nodes) values.push_back(node[axis] - origin_[axis]);
  return values;
}

std::vector<Vector3> PotentialSolver::gradient_in_steel(std::span<const double> field) const {
  std::vector<Vector3> gradients;
  for (const Block& block : blocks_) {
    if (block.steel)
      std::ranges::copy(block.quadrature.gradient_of(field), std::back_inserter(gradients));
  }
  return gradients;
}

std::vector<double> PotentialSolver::weights_in_steel() const {
  std::vector<double> weights;
  for (const Block& block : blocks_)
    std::ranges::copy(block.quadrature.weights, std::back_inserter(weights));
  return weights;
}

Response PotentialSolver::respond_to(std::span<const double> sources) {
  Response sum;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (i > 0 && sources[i] == 0) continue;
    if (!units_.contains(i)) units_.emplace(i, respond(static_cast<int>(i / 3), i % 3));
    add_scaled(sum, sources[i], units_.at(i));
  }
  return sum;
}

Response PotentialSolver::respond(int region, std::size_t axis) const {
  const std::vector<double> driver = coordinate(axis);
  const std::vector<double> no_drives(susceptibilities_.size());
  std::vector<double> drives = region == 0 ? susceptibilities_ : no_drives;
  if (region != 0) drives[region] = 1;
  Response response = solve({}, drives, driver);

  // Generalised conjugate residuals, on the amount by which the boundary misses the potential of M.
  std::vector<double> residual = boundary_potential(response);
  const double goal = boundary_tolerance * boundary_tolerance * inner(residual, residual);
  std::vector<std::pair<Response, std::vector<double>>> directions;
  while (!(inner(residual, residual) <= goal)) {
    if (directions.size() == max_boundary_iterations) {
      throw RunError(
          "{}: the field on the mesh's boundary does not settle. Put more air around the steel.",
          mesh_.source);
    }
    Response step = solve(residual, no_drives, driver);
    std::vector<double> gain = residual;
    add_scaled(gain, -1, boundary_potential(step));
    for (const auto& [other_step, other_gain] : directions) {
      const double overlap = inner(gain, other_gain) / inner(other_gain, other_gain);
      add_scaled(step, -overlap, other_step);
      add_scaled(gain, -overlap, other_gain);
    }
    const double length = inner(residual, gain) / inner(gain, gain);
    add_scaled(response, length, step);
    add_scaled(residual, -length, gain);
    directions.emplace_back(std::move(step), std::move(gain));
  }
  return response;
}

}  // namespace fluxloop::magnetostatic
