// A cell goes to every rank that holds one of its rows, so that PETSc need not send any entry.
#include "fem/sparse_solver.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "fem/matrix_rows.h"
#include "fem/row_solver.h"
#include "parallel/exchange.h"

namespace fluxloop {
namespace {

RowMap map_rows(const World& ranks, const PieceNodes& nodes, std::span<const int> unknowns,
                bool by_place) {
  const std::size_t count = unknowns.empty() ? 0 : 1 + std::ranges::max(unknowns);
  std::vector<std::size_t> keys(count);
  std::vector<Point> places(by_place ? count : 0);
  for (std::size_t node = 0; node < unknowns.size(); ++node) {
    if (unknowns[node] < 0) continue;
    keys[unknowns[node]] = nodes.keys[node];
    if (by_place) places[unknowns[node]] = nodes.positions[node];
  }
  return {ranks, keys, places};
}

}  // namespace

struct SparseSolver::State {
  State(const World& ranks, const LinearMethod& method, RowMap row_map)
      : map(std::move(row_map)),
        rows(MPI_Comm_f2c(ranks.communicator()), map.share(), !method.multigrid),
        solver(MPI_Comm_f2c(ranks.communicator()), method),
        unsent(ranks.size()),
        cells_for(ranks.size()),
        prefix(method.multigrid && ranks.rank() == 0 ? method.prefix : "") {}

  /// Without factors, each is 1.
  void assemble(std::span<const double> cell_factors) {
    if (!unsent.empty()) {
      for (auto& blocks : all_to_all(map.ranks(), std::exchange(unsent, {}))) {
        for (CellBlock& block : blocks) rows.add_cells(std::move(block));
      }
    }
    std::vector<std::vector<double>> for_each(cells_for.size());
    for (std::size_t rank = 0; rank < for_each.size(); ++rank) {
      for (const std::uint32_t cell : cells_for[rank])
        for_each[rank].push_back(cell_factors.empty() ? 1 : cell_factors[cell]);
    }
    std::vector<double> factors;
    for (const auto& some : all_to_all(map.ranks(), std::move(for_each)))
      factors.insert(factors.end(), some.begin(), some.end());
    rows.assemble(factors);
  }

  void set_up() {
    if (map.share().total > 0) solver.set_up(rows.matrix());
  }

  RowMap map;
  MatrixRows rows;
  RowSolver solver;
  std::vector<std::vector<CellBlock>> unsent;         ///< By rank, until the first assembly.
  std::vector<std::vector<std::uint32_t>> cells_for;  ///< By rank.
  std::uint32_t cell_count = 0;
  std::string prefix;  ///< Of the options whose use this rank has yet to check.
};

SparseSolver::SparseSolver(const World& ranks, const LinearMethod& method, const PieceNodes& nodes,
                           std::span<const int> unknowns) {
  const auto lock = petsc::lock();
  if (method.multigrid) petsc::agree_on_options(ranks, method.prefix);
  state_ =
      std::make_unique<State>(ranks, method, map_rows(ranks, nodes, unknowns, method.multigrid));
}

SparseSolver::SparseSolver(std::size_t size) {
  std::vector<std::size_t> keys(size);
  std::iota(keys.begin(), keys.end(), 0);
  const auto lock = petsc::lock();
  state_ =
      std::make_unique<State>(World::alone(), LinearMethod(), RowMap(World::alone(), keys, {}));
}

SparseSolver::~SparseSolver() = default;

void SparseSolver::add_cells(std::span<const int> unknowns, std::span<const double> matrices) {
  if (unknowns.empty()) return;
  State& state = *state_;
  const std::size_t width = matrices.size() / unknowns.size();
  std::vector<CellBlock> blocks(state.unsent.size(), CellBlock{width});
  blocks[state.map.ranks().rank()].reserve(unknowns.size() / width);
  std::vector<int> rows(width);
  for (std::size_t first = 0; first < unknowns.size(); first += width, ++state.cell_count) {
    std::ranges::transform(unknowns.subspan(first, width), rows.begin(), [&](int unknown) {
      return unknown < 0 ? -1 : state.map.row_of(unknown);
    });
    for (const int row : rows) {
      if (row < 0) continue;
      const int rank = state.map.holder_of(row);
      std::vector<std::uint32_t>& cells = state.cells_for[rank];
      if (!cells.empty() && cells.back() == state.cell_count) continue;
      cells.push_back(state.cell_count);
      blocks[rank].add(rows, matrices.subspan(first * width));
    }
  }
  for (std::size_t rank = 0; rank < blocks.size(); ++rank) {
    if (!blocks[rank].rows.empty()) state.unsent[rank].push_back(std::move(blocks[rank]));
  }
}

void SparseSolver::assemble(std::span<const double> cell_factors) {
  const auto lock = petsc::lock();
  state_->assemble(cell_factors);
  state_->set_up();
}

void SparseSolver::assemble_once() {
  const auto lock = petsc::lock();
  state_->assemble({});
  state_->rows.forget_cells();
  state_->cells_for.clear();
  state_->set_up();
}

std::vector<double> SparseSolver::solve(std::span<const double> loads, std::size_t count) const {
  if (state_->map.share().total == 0) return {};
  const auto lock = petsc::lock();
  std::vector<double> values = state_->map.add_up(loads, count);
  most_iterations_ = std::max(most_iterations_, state_->solver.solve_in_place(count, values));
  if (!state_->prefix.empty()) petsc::tell_of_unused_options(std::exchange(state_->prefix, {}));
  return state_->map.hand_out(values, count);
}

}  // namespace fluxloop
