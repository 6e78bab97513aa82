#include "fem/mesh_poisson.h"

#include <numeric>

#include "fem/mesh_quadrature.h"

namespace fluxloop {

struct MeshPoisson::System {
  /// An entry of the matrix that joins a free node to a fixed one.
  struct Coupling {
    int unknown;
    std::uint32_t node;
    double value;
  };

  System(const World& ranks, const LinearMethod& method, const PieceNodes& nodes,
         std::span<const std::size_t> fixed)
      : unknowns(nodes.keys.size()) {
    for (const std::size_t node : fixed) unknowns[node] = -1;
    for (int& unknown : unknowns) {
      if (unknown == 0) unknown = static_cast<int>(size++);
    }
    solver.emplace(ranks, method, nodes, unknowns);
  }

  void add_cells(const CellQuadrature& rule, std::span<const double> matrices) {
    const std::vector<std::size_t>& nodes = rule.node_numbers;
    std::vector<int> own;
    own.reserve(nodes.size());
    for (const std::size_t node : nodes) own.push_back(unknowns[node]);
    solver->add_cells(own, matrices);
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = 0; own[i] < 0 && j < rule.nodes; ++j) {
        if (const int other = own[i - i % rule.nodes + j]; other >= 0)
          couplings.push_back(
              {other, static_cast<std::uint32_t>(nodes[i]), matrices[i * rule.nodes + j]});
      }
    }
  }

  void solve(const std::array<std::span<double>, 3>& values) const {
    std::vector<double> loads(components.size() * size);
    for (std::size_t i = 0; i < components.size(); ++i) {
      const std::span<const double> given = values[components[i]];
      const auto load = std::span(loads).subspan(i * size);
      for (std::size_t node = 0; node < unknowns.size(); ++node) {
        if (unknowns[node] >= 0) load[unknowns[node]] = given[node];
      }
      for (const auto& [unknown, node, value] : couplings) load[unknown] -= value * given[node];
    }
    const std::vector<double> solutions = solver->solve(loads, components.size());
    for (std::size_t i = 0; i < components.size(); ++i) {
      for (std::size_t node = 0; node < unknowns.size(); ++node) {
        if (unknowns[node] >= 0) values[components[i]][node] = solutions[i * size + unknowns[node]];
      }
    }
  }

  std::vector<std::size_t> components;
  std::vector<int> unknowns;  ///< For each node; negative if it is fixed.
  std::size_t size = 0;
  std::vector<Coupling> couplings;
  std::optional<SparseSolver> solver;
};

MeshPoisson::MeshPoisson(const World& ranks, const LinearMethod& method, const MeshSpace& space,
                         const PieceNodes& nodes, std::span<const std::vector<std::size_t>> fixed) {
  for (std::size_t component = 0; component < 3; ++component) {
    auto system = std::ranges::find_if(systems_, [&](const System& other) {
      double differences = fixed[other.components.front()] == fixed[component] ? 0 : 1;
      ranks.sum({&differences, 1});
      return differences == 0;
    });
    if (system == systems_.end())
      system = systems_.emplace(system, ranks, method, nodes, fixed[component]);
    system->components.push_back(component);
  }
  const std::size_t batch = CellQuadrature::batch_for(space.nodes_per_cell());
  for (std::size_t first = 0; first < space.mesh().size(); first += batch) {
    std::vector<std::size_t> cells(std::min(batch, space.mesh().size() - first));
    std::iota(cells.begin(), cells.end(), first);
    const CellQuadrature rule = mesh_quadrature(space, cells);
    const std::vector<double> matrices = rule.laplace_matrices();
    for (System& system : systems_) system.add_cells(rule, matrices);
  }
  for (System& system : systems_) system.solver->assemble_once();
}

MeshPoisson::~MeshPoisson() = default;

void MeshPoisson::solve_in_place(const std::array<std::span<double>, 3>& values) const {
  for (const System& system : systems_) system.solve(values);
}

int MeshPoisson::most_iterations() const {
  int most = 0;
  for (const System& system : systems_) most = std::max(most, system.solver->most_iterations());
  return most;
}

}  // namespace fluxloop
