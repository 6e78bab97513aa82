#include "fem/sparse_solver.h"

#include <algorithm>
#include <numeric>

#include "fem/sparse_servant.h"
#include "parallel/packet.h"
#include "parallel/team.h"

namespace fluxloop {
namespace {

/// Of the cells' matrices in one round of requests.
constexpr std::size_t entries_at_once = 1 << 20;

/// Sorts the unknowns along Morton's curve, any stretch of which fills a compact region.
void sort_by_place(std::vector<int>& unknowns, std::span<const Point> places) {
  constexpr int bits = 21;
  if (places.empty()) return;
  const Box box = bounding_box(places);
  const double scale = ((1 << bits) - 1) / std::max(box.diagonal(), 1e-300);
  std::vector<std::pair<std::uint64_t, int>> keys;
  keys.reserve(unknowns.size());
  for (const int unknown : unknowns) {
    std::uint64_t key = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto steps =
          static_cast<std::uint64_t>(scale * (places[unknown][axis] - box.low[axis]));
      for (std::size_t bit = 0; bit < bits; ++bit) key |= (steps >> bit & 1) << (3 * bit + axis);
    }
    keys.emplace_back(key, unknown);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, unknowns.begin(), [](const auto& key) { return key.second; });
}

}  // namespace

SparseSolver::SparseSolver(std::size_t size, const LinearMethod& method,
                           std::span<const Point> places)
    : team_(method.team), rows_(size), unknowns_(size) {
  const bool multigrid = method.multigrid && size > 0;
  if (!multigrid || team_ == nullptr) {
    alone_ = std::make_unique<Team>(World::alone(), ServantFactory{make_sparse_servant});
    team_ = alone_.get();
  }
  std::iota(unknowns_.begin(), unknowns_.end(), 0);
  if (multigrid) sort_by_place(unknowns_, places);
  for (int row = 0; row < std::ssize(unknowns_); ++row) rows_[unknowns_[row]] = row;

  const std::size_t ranks = team_->members().size();
  cells_of_.resize(ranks);
  for (std::size_t rank = 0; rank <= ranks; ++rank)
    starts_.push_back(static_cast<int>(size * rank / ranks));
  std::vector<std::string> asked = requests(SparseOrder::create);
  const std::string options = ranks > 1 ? petsc_options() : "";
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    pack(asked[rank], RowShare{starts_[rank], starts_[rank + 1], starts_.back()});
    pack(asked[rank], multigrid ? method.tolerance : 0.0);
    pack_list(asked[rank], method.prefix);
    pack_list(asked[rank], options);
  }
  team_->ask(std::move(asked));
}

SparseSolver::~SparseSolver() {
  team_->ask(requests(SparseOrder::destroy));
}

std::vector<std::string> SparseSolver::requests(char order) const {
  std::string start(1, order);
  pack(start, reinterpret_cast<std::uintptr_t>(this));
  return {cells_of_.size(), start};
}

void SparseSolver::pack_cell(std::span<const int> rows, std::span<const double> matrix,
                             std::vector<std::string>& asked) {
  for (const int row : rows) {
    if (row < 0) continue;
    const auto rank = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
    if (!cells_of_[rank].empty() && cells_of_[rank].back() == cell_count_) continue;
    cells_of_[rank].push_back(cell_count_);
    pack_values(asked[rank], rows);
    for (std::size_t i = 0; i < rows.size(); ++i)
      pack_values(asked[rank], matrix.subspan(i * rows.size(), i + 1));
  }
  ++cell_count_;
}

void SparseSolver::add_cells(std::span<const int> unknowns, std::span<const double> matrices) {
  if (unknowns.empty()) return;
  const std::size_t width = matrices.size() / unknowns.size();
  std::vector<int> rows(width);
  while (!unknowns.empty()) {
    std::vector<std::string> asked = requests(SparseOrder::add_cells);
    for (std::string& request : asked) pack(request, width);
    for (std::size_t sent = 0; sent < entries_at_once && !unknowns.empty(); sent += width * width) {
      for (std::size_t i = 0; i < width; ++i) rows[i] = unknowns[i] < 0 ? -1 : rows_[unknowns[i]];
      pack_cell(rows, matrices, asked);
      unknowns = unknowns.subspan(width);
      matrices = matrices.subspan(width * width);
    }
    team_->ask(std::move(asked));
  }
}

void SparseSolver::assemble(std::span<const double> cell_factors) {
  std::vector<std::string> asked = requests(SparseOrder::assemble);
  for (std::size_t rank = 0; rank < asked.size(); ++rank) {
    pack(asked[rank], cells_of_[rank].size());
    for (const std::uint32_t cell : cells_of_[rank]) pack(asked[rank], cell_factors[cell]);
  }
  team_->ask(std::move(asked));
}

void SparseSolver::assemble_once() {
  for (auto& cells : cells_of_) cells = std::vector<std::uint32_t>();
  team_->ask(requests(SparseOrder::assemble_once));
}

std::vector<double> SparseSolver::solve(std::span<const double> loads) const {
  if (loads.empty()) return {};
  const std::size_t size = rows_.size();
  const std::size_t count = loads.size() / size;
  const auto unknowns_of = [&](std::size_t rank) {
    return std::span(unknowns_).subspan(starts_[rank], starts_[rank + 1] - starts_[rank]);
  };
  std::vector<std::string> asked = requests(SparseOrder::solve);
  for (std::size_t rank = 0; rank < asked.size(); ++rank) {
    std::vector<double> own;
    own.reserve(count * unknowns_of(rank).size());
    for (std::size_t start = 0; start < loads.size(); start += size) {
      for (const int unknown : unknowns_of(rank)) own.push_back(loads[start + unknown]);
    }
    pack(asked[rank], count);
    pack_list(asked[rank], own);
  }
  const std::string answers = team_->ask(std::move(asked));
  std::string_view rest = answers;
  std::vector<double> solutions(loads.size());
  for (std::size_t rank = 0; rank < cells_of_.size(); ++rank) {
    most_iterations_ = std::max(most_iterations_, unpack<int>(rest));
    for (std::size_t start = 0; start < loads.size(); start += size) {
      for (const int unknown : unknowns_of(rank)) solutions[start + unknown] = unpack<double>(rest);
    }
  }
  return solutions;
}

}  // namespace fluxloop
