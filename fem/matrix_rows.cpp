#include "fem/matrix_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "parallel/packet.h"

namespace fluxloop {
namespace {

using petsc::check;

constexpr std::size_t triangle(std::size_t side) {
  return side * (side + 1) / 2;
}

}  // namespace

void MatrixRows::add_cells(std::size_t width, std::string_view packed) {
  const std::size_t count =
      packed.size() / (width * sizeof(int) + triangle(width) * sizeof(double));
  Block block{width, cells_.count, std::vector<int>(count * width),
              std::vector<double>(count * triangle(width))};
  for (std::size_t cell = 0; cell < count; ++cell) {
    unpack_values(packed, std::span(block.rows).subspan(cell * width, width));
    unpack_values(packed,
                  std::span(block.triangles).subspan(cell * triangle(width), triangle(width)));
  }
  cells_.blocks.push_back(std::move(block));
  cells_.count += count;
}

std::span<const MatrixRows::Use> MatrixRows::uses_of(int own_row) const {
  return {cells_.uses.data() + cells_.use_starts[own_row],
          cells_.uses.data() + cells_.use_starts[own_row + 1]};
}

std::span<const PetscInt> MatrixRows::columns_of(int own_row) const {
  return {cells_.columns.data() + cells_.column_starts[own_row],
          cells_.columns.data() + cells_.column_starts[own_row + 1]};
}

std::span<const int> MatrixRows::cell_at(const Use& use) const {
  const Block& block = cells_.blocks[use.block];
  return std::span(block.rows).subspan(use.place - use.place % block.width, block.width);
}

void MatrixRows::find_uses() {
  std::vector<std::size_t>& starts = cells_.use_starts;
  starts.assign(share_.size() + 1, 0);
  for (const Block& block : cells_.blocks) {
    for (const int row : block.rows) {
      if (share_.holds(row)) ++starts[row - share_.begin];
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  cells_.uses.resize(starts.back());
  for (std::uint32_t block = 0; block < cells_.blocks.size(); ++block) {
    const std::vector<int>& rows = cells_.blocks[block].rows;
    for (std::uint32_t place = 0; place < rows.size(); ++place) {
      if (share_.holds(rows[place]))
        cells_.uses[--starts[rows[place] - share_.begin]] = {block, place};
    }
  }
}

void MatrixRows::find_columns() {
  std::vector<PetscInt>& columns = cells_.columns;
  std::vector<int> last_row(share_.total, -1);
  cells_.column_starts = {0};
  columns.clear();
  for (int row = 0; row < share_.size(); ++row) {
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
  std::vector<PetscInt> own(share_.size());
  std::vector<PetscInt> others(share_.size());
  for (int row = 0; row < share_.size(); ++row) {
    for (const PetscInt column : columns_of(row))
      ++(share_.holds(static_cast<int>(column)) ? own : others)[row];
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
    find_uses();
    find_columns();
    create_matrix();
  }
  std::vector<double> sums(share_.total);
  std::vector<double> values;
  for (int row = 0; row < share_.size(); ++row) {
    const int least = least_column(row);
    for (const Use& use : uses_of(row)) {
      const Block& block = cells_.blocks[use.block];
      const std::size_t cell = use.place / block.width;
      const std::size_t i = use.place % block.width;
      const double factor = cell_factors.empty() ? 1 : cell_factors[block.first_cell + cell];
      const double* entries = &block.triangles[cell * triangle(block.width)];
      const std::span<const int> columns = cell_at(use);
      for (std::size_t j = 0; j < columns.size(); ++j) {
        if (columns[j] >= least)
          sums[columns[j]] += factor * entries[triangle(std::max(i, j)) + std::min(i, j)];
      }
    }
    const std::span<const PetscInt> columns = columns_of(row);
    values.clear();
    for (const PetscInt column : columns) values.push_back(std::exchange(sums[column], 0));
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
