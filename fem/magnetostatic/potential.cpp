#include "fem/magnetostatic/potential.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "meshes/air_mesher.h"
#include "meshes/topology.h"

namespace fluxloop::magnetostatic {
namespace {

constexpr double boundary_tolerance = 1e-5;
constexpr std::size_t max_boundary_iterations = 100;

}  // namespace

void add_scaled(Response& a, double factor, const Response& b) {
  add_scaled(a.potential, factor, b.potential);
  for (std::size_t axis = 0; axis < 3; ++axis) add_scaled(a.moments[axis], factor, b.moments[axis]);
}

PotentialSolver::PotentialSolver(const SteelMesh& steel, double refinement,
                                 const LinearMethod& method)
    : mesh_(steel.needs_air() ? with_air(steel.mesh(), refinement) : steel.mesh()),
      unknowns_(mesh_.nodes.size(), -1) {
  const std::vector<bool> on_boundary = Topology(mesh_).boundary_nodes();
  for (std::size_t node = 0; node < on_boundary.size(); ++node) {
    if (on_boundary[node]) boundary_.push_back(node);
  }
  std::vector<Point> places;
  for (const Part& part : mesh_.parts) {
    for (const std::size_t node : part.nodes) {
      if (unknowns_[node] >= 0 || on_boundary[node]) continue;
      unknowns_[node] = static_cast<int>(unknown_count_++);
      places.push_back(mesh_.nodes[node]);
    }
  }
  matrix_ = std::make_unique<SparseSolver>(unknown_count_, method, places);
  blocks_.reserve(mesh_.parts.size());
  for (const Part& part : mesh_.parts) {
    CellQuadrature quadrature = element(part.shape).quadrature(mesh_, part);
    Block& block = blocks_.emplace_back(Block{
        &part, steel.region_of(part), steel.is_steel(part), {}, quadrature.laplace_matrices()});
    if (block.steel) block.quadrature = std::move(quadrature);
    std::vector<int> unknowns;
    for (const std::size_t node : part.nodes) unknowns.push_back(unknowns_[node]);
    matrix_->add_cells(unknowns, block.matrices);
  }
  place_dipoles();
}

void PotentialSolver::place_dipoles() {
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
  dipoles_ = std::make_unique<DipoleTree>(positions, reaches);
}

void PotentialSolver::set_susceptibilities(std::span<const double> susceptibilities) {
  susceptibilities_.assign(susceptibilities.begin(), susceptibilities.end());
  std::vector<double> factors;
  for (const Block& block : blocks_) {
    factors.resize(factors.size() + block.part->size(),
                   susceptibilities[block.region] + (block.part->is_surface() ? 0 : 1));
  }
  matrix_->assemble(factors);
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
  for (std::size_t i = 0; i < boundary_values.size(); ++i)
    response.potential[boundary_[i]] = boundary_values[i];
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
  for (const std::size_t node : boundary_)
    values.push_back(dipoles_->potential(response.moments, mesh_.nodes[node]));
  return values;
}

std::vector<double> PotentialSolver::coordinate(std::size_t axis) const {
  std::vector<double> values;
  for (const Point& node : mesh_.nodes) values.push_back(node[axis] - mesh_.nodes.front()[axis]);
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
