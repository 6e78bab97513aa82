#include "fem/matrix_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fluxloop {
namespace {

using petsc::check;

constexpr std::size_t triangle(std::size_t side) {
  return side * (side + 1) / 2;
}

}  // namespace

void CellBlock::reserve(std::size_t cells) {
  rows.reserve(cells * width);
  triangles.reserve(cells * triangle(width));
}

void CellBlock::add(std::span<const int> cell_rows, std::span<const double> matrix) {
  rows.insert(rows.end(), cell_rows.begin(), cell_rows.end());
  for (std::size_t i = 0; i < width; ++i)
    triangles.insert(triangles.end(), &matrix[i * width], &matrix[i * width] + i + 1);
}

void MatrixRows::add_cells(CellBlock block) {
  cells_.firsts.push_back(cells_.firsts.back() + block.rows.size() / block.width);
  cells_.blocks.push_back(std::move(block));
}

// So no array here is as long as the whole matrix.
void MatrixRows::label_rows() {
  std::vector<PetscInt>& met = cells_.met;
  for (const CellBlock& block : cells_.blocks) {
    std::ranges::copy_if(block.rows, std::back_inserter(met),
                         [&](int row) { return row >= 0 && !share_.holds(row); });
  }
  std::ranges::sort(met);
  met.erase(std::unique(met.begin(), met.end()), met.end());
  const auto label_of = [&](int row) {
    return static_cast<int>(std::ranges::lower_bound(met, row) - met.begin());
  };
  const int below = label_of(share_.begin);
  const auto own = met.insert(met.begin() + below, share_.size(), 0);
  std::iota(own, own + share_.size(), share_.begin);
  cells_.own = {below, below + share_.size(), static_cast<int>(met.size())};
  for (CellBlock& block : cells_.blocks) {
    for (int& row : block.rows) {
      if (row >= 0) row = share_.holds(row) ? row - share_.begin + below : label_of(row);
    }
  }
}

std::span<const MatrixRows::Use> MatrixRows::uses_of(int own_row) const {
  return {cells_.uses.data() + cells_.use_starts[own_row],
          cells_.uses.data() + cells_.use_starts[own_row + 1]};
}

std::span<const int> MatrixRows::columns_of(int own_row) const {
  return {cells_.columns.data() + cells_.column_starts[own_row],
          cells_.columns.data() + cells_.column_starts[own_row + 1]};
}

std::span<const int> MatrixRows::cell_at(const Use& use) const {
  const CellBlock& block = cells_.blocks[use.block];
  return std::span(block.rows).subspan(use.place - use.place % block.width, block.width);
}

void MatrixRows::find_uses() {
  std::vector<std::size_t>& starts = cells_.use_starts;
  starts.assign(cells_.own.size() + 1, 0);
  for (const CellBlock& block : cells_.blocks) {
    for (const int row : block.rows) {
      if (cells_.own.holds(row)) ++starts[row - cells_.own.begin];
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  cells_.uses.resize(starts.back());
  for (std::uint32_t block = 0; block < cells_.blocks.size(); ++block) {
    const std::vector<int>& rows = cells_.blocks[block].rows;
    for (std::uint32_t place = 0; place < rows.size(); ++place) {
      if (cells_.own.holds(rows[place]))
        cells_.uses[--starts[rows[place] - cells_.own.begin]] = {block, place};
    }
  }
}

void MatrixRows::find_columns() {
  std::vector<int>& columns = cells_.columns;
  std::vector<int> last_row(cells_.own.total, -1);
  cells_.column_starts = {0};
  columns.clear();
  for (int row = 0; row < cells_.own.size(); ++row) {
    for (const Use& use : uses_of(row)) {
      for (const int column : cell_at(use)) {
        if (column >= least_column(row) && std::exchange(last_row[column], row) != row)
          columns.push_back(column);
      }
    }
    std::sort(columns.data() + cells_.column_starts.back(), columns.data() + columns.size());
    cells_.column_starts.push_back(columns.size());
  }
}

void MatrixRows::create_matrix() {
  std::vector<PetscInt> own(cells_.own.size());
  std::vector<PetscInt> others(cells_.own.size());
  for (int row = 0; row < cells_.own.size(); ++row) {
    for (const int column : columns_of(row)) ++(cells_.own.holds(column) ? own : others)[row];
  }
  check(MatCreate(ranks_, matrix_.out()));
  check(MatSetSizes(matrix_, share_.size(), share_.size(), share_.total, share_.total));
  check(MatSetType(matrix_, MATAIJ));
  check(MatXAIJSetPreallocation(matrix_, 1, own.data(), others.data(), nullptr, nullptr));
  check(MatSetOption(matrix_, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
}

// Summing a row at a time needs no search and no message.
void MatrixRows::assemble(std::span<const double> cell_factors) {
  const bool first = matrix_ == nullptr;
  if (first) {
    label_rows();
    find_uses();
    find_columns();
    create_matrix();
  }
  std::vector<double> sums(cells_.own.total);
  std::vector<PetscInt> columns;
  std::vector<double> values;
  for (int row = 0; row < share_.size(); ++row) {
    const int least = least_column(row);
    for (const Use& use : uses_of(row)) {
      const CellBlock& block = cells_.blocks[use.block];
      const std::size_t cell = use.place / block.width;
      const std::size_t i = use.place % block.width;
      const double factor = cell_factors[cells_.firsts[use.block] + cell];
      const double* entries = &block.triangles[cell * triangle(block.width)];
      const std::span<const int> labels = cell_at(use);
      for (std::size_t j = 0; j < labels.size(); ++j) {
        if (labels[j] >= least)
          sums[labels[j]] += factor * entries[triangle(std::max(i, j)) + std::min(i, j)];
      }
    }
    columns.clear();
    values.clear();
    for (const int label : columns_of(row)) {
      columns.push_back(cells_.met[label]);
      values.push_back(std::exchange(sums[label], 0));
    }
    const PetscInt global = share_.begin + row;
    const auto count = static_cast<PetscInt>(columns.size());
    check(first ? MatSetValues(matrix_, 1, &global, count, columns.data(), values.data(),
                               INSERT_VALUES)
                : MatSetValuesRow(matrix_, global, values.data()));
  }
  check(MatAssemblyBegin(matrix_, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(matrix_, MAT_FINAL_ASSEMBLY));
  check(MatSetOption(matrix_, MAT_SPD, PETSC_TRUE));
}

}  // namespace fluxloop
