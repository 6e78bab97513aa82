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
  a.layers.resize(std::max(a.layers.size(), b.layers.size()));
  for (std::size_t i = 0; i < b.layers.size(); ++i) {
    a.layers[i] = {a.layers[i].drive + factor * b.layers[i].drive,
                   a.layers[i].offset + factor * b.layers[i].offset};
  }
}

PotentialSolver::PotentialSolver(World ranks, SteelLayout layout)
    : ranks_(std::move(ranks)),
      mesh_(std::move(layout.mesh)),
      origin_(layout.origin),
      unknowns_(mesh_.nodes.size(), -1),
      boundary_(std::move(layout.boundary)),
      slopes_(ranks_, std::move(layout.shells)) {
  std::vector<bool> numbered(mesh_.nodes.size());
  for (const std::size_t node : boundary_.nodes) numbered[node] = true;
  const auto number = [&](std::span<const std::size_t> nodes) {
    for (const std::size_t node : nodes) {
      if (numbered[node]) continue;
      numbered[node] = true;
      unknowns_[node] = static_cast<int>(unknown_count_++);
    }
  };
  for (const Part& part : mesh_.parts) number(part.nodes);
  // The air beside a shell may be another rank's.
  for (const ShellSide& side : slopes_.sides()) number(side.nodes);
  matrix_ = std::make_unique<SparseSolver>(ranks_, layout.method,
                                           PieceNodes{layout.keys, mesh_.nodes}, unknowns_);
  blocks_.reserve(mesh_.parts.size());
  for (const Part& part : mesh_.parts) {
    CellQuadrature quadrature = QuadraticElement::of(part.shape).quadrature(mesh_, part, ranks_);
    const auto [region, steel] = layout.materials[blocks_.size()];
    Block& block =
        blocks_.emplace_back(Block{&part, region, steel, {}, quadrature.laplace_matrices()});
    slopes_.add_part(blocks_.size() - 1, part, block.matrices);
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
      const std::size_t layer = plating_.regions.size();
      if (block.part->is_surface()) add_to_plating(block, cell);
      owners_.resize(owners_.size() + block.quadrature.points, steel_cells_.size());
      reaches.resize(owners_.size(), mesh_.box_of(block.part->cell(cell)).diagonal());
      steel_cells_.push_back({block.part, cell, block.region, layer});
    }
  }
  dipoles_ = std::make_unique<DipoleTree>(positions, reaches, std::move(tree));
}

void PotentialSolver::add_to_plating(const Block& block, std::size_t cell) {
  const CellQuadrature& rule = block.quadrature;
  const std::size_t layer = plating_.regions.size();
  for (std::size_t i = 0; i < rule.points; ++i) {
    const Vector3 area = rule.weights[cell * rule.points + i] * rule.normal(cell * rule.points + i);
    plating_.dipoles.push_back(static_cast<double>(owners_.size() + i));
    plating_.cells.push_back(static_cast<double>(layer));
    plating_.areas.insert(plating_.areas.end(), area.begin(), area.end());
  }
  plating_.regions.push_back(block.region);
  for (const ShellSide& side : std::span(slopes_.sides()).subspan(2 * layer, 2))
    plating_.shares.push_back(side.share);
}

void PotentialSolver::set_coefficients(const Coefficients& coefficients) {
  if (coefficients == coefficients_) return;
  units_.clear();
  if (coefficients.susceptibilities != coefficients_.susceptibilities) {
    coefficients_ = {};
    std::vector<double> factors;
    for (const Block& block : blocks_) {
      factors.resize(
          factors.size() + block.part->size(),
          coefficients.susceptibilities[block.region] + (block.part->is_surface() ? 0 : 1));
    }
    matrix_->assemble(factors);
  }
  coefficients_ = coefficients;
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
                                std::span<const double> drives, std::span<const double> driver,
                                const Plating::Magnetisation* across) const {
  Response response{std::vector<double>(mesh_.nodes.size())};
  if (across != nullptr) response.layers = across->cells;
  for (std::size_t i = 0; !boundary_values.empty() && i < boundary_.nodes.size(); ++i)
    response.potential[boundary_.nodes[i]] = boundary_values[boundary_.indices[i]];
  std::vector<double> load(unknown_count_);
  for (const Block& block : blocks_) {
    // Only the air reaches the boundary.
    block.steel ? add_load(block, drives.empty() ? 0 : drives[block.region], driver, load)
                : add_load(block, -1, response.potential, load);
  }
  const std::vector<double> of_layers = across != nullptr
                                            ? slopes_.load_of(across->moments, unknowns_.size())
                                            : std::vector<double>();
  for (std::size_t node = 0; node < of_layers.size(); ++node) {
    if (unknowns_[node] >= 0) load[unknowns_[node]] += of_layers[node];
  }
  const std::vector<double> solution = matrix_->solve(load);
  for (std::size_t node = 0; node < unknowns_.size(); ++node) {
    if (unknowns_[node] >= 0) response.potential[node] = solution[unknowns_[node]];
  }

  std::vector<Vector3> moments;
  for (const Block& block : blocks_) {
    if (!block.steel) continue;
    std::vector<double> field;
    add_scaled(field, -coefficients_.susceptibilities[block.region], response.potential);
    if (!drives.empty()) add_scaled(field, drives[block.region], driver);
    const std::vector<Vector3> magnetisation = block.quadrature.gradient_of(field);
    for (std::size_t i = 0; i < magnetisation.size(); ++i)
      moments.push_back(block.quadrature.weights[i] * magnetisation[i]);
  }
  plating_.add_dipoles(response.layers, moments);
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
    if (!units_.contains(i)) {
      auto [along, across] = respond(static_cast<int>(i / 3), i % 3);
      if (!across.potential.empty()) add_scaled(along, 1, across);
      units_.emplace(i, std::move(along));
    }
    add_scaled(sum, sources[i], units_.at(i));
  }
  return sum;
}

std::array<Response, 2> PotentialSolver::respond(int region, std::size_t axis) const {
  std::vector<double> drives = coefficients_.susceptibilities;
  if (region != 0) {
    std::ranges::fill(drives, 0);
    drives[region] = 1;
  }
  Search search;
  Response along = settle(solve({}, drives, coordinate(axis)), search);
  if (std::ranges::max(coefficients_.reluctivities) == 0) return {std::move(along)};
  std::vector<Vector3> vectors(drives.size());
  for (std::size_t i = 0; i < drives.size(); ++i) vectors[i][axis] = drives[i];
  const Plating::Magnetisation layers =
      plating_.magnetise(coefficients_, vectors, slopes_across(along.potential));
  Response across = settle(solve({}, {}, {}, &layers), search);
  return {std::move(along), std::move(across)};
}

Response PotentialSolver::respond(std::span<const double> drives,
                                  std::span<const double> driver) const {
  Search search;
  return settle(solve({}, drives, driver), search);
}

// Generalised conjugate residuals, on the amount by which the boundary misses the potential of M.
Response PotentialSolver::settle(Response response, Search& search) const {
  auto& [directions, goal] = search;
  std::vector<double> residual = boundary_potential(response);
  goal += boundary_tolerance * boundary_tolerance * inner(residual, residual);
  for (std::size_t next = 0; !(inner(residual, residual) <= goal); ++next) {
    if (next == directions.size()) directions.push_back(new_direction(residual, search));
    const auto& [step, gain] = directions[next];
    const double length = inner(residual, gain) / inner(gain, gain);
    add_scaled(response, length, step);
    add_scaled(residual, -length, gain);
  }
  return response;
}

std::pair<Response, std::vector<double>> PotentialSolver::new_direction(
    const std::vector<double>& residual, const Search& search) const {
  if (search.directions.size() == max_boundary_iterations) {
    throw RunError(
        "{}: the field on the mesh's boundary does not settle. Put more air around the steel.",
        mesh_.source);
  }
  Response step = solve(residual, {}, {});
  std::vector<double> gain = residual;
  add_scaled(gain, -1, boundary_potential(step));
  for (const auto& [other_step, other_gain] : search.directions) {
    const double overlap = inner(gain, other_gain) / inner(other_gain, other_gain);
    add_scaled(step, -overlap, other_step);
    add_scaled(gain, -overlap, other_gain);
  }
  return {std::move(step), std::move(gain)};
}

}  // namespace fluxloop::magnetostatic
