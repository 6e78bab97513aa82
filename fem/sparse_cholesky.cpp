#include "fem/sparse_cholesky.h"

#include "fem/petsc_objects.h"

namespace fluxloop {

using petsc::check;

struct SparseCholesky::Objects {
  petsc::Handle<Mat> matrix;
  petsc::Handle<KSP> solver;
  petsc::Handle<Vec> load;
  petsc::Handle<Vec> solution;
};

SparseCholesky::SparseCholesky(std::size_t size, std::span<const CellBlock> blocks)
    : petsc_(std::make_unique<Objects>()) {
  const auto lock = petsc::lock();
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  const auto add_cell = [&](std::span<const int> unknowns, const double* entry) {
    const std::size_t before = entries_.size();
    for (const int row : unknowns) {
      for (const int column : unknowns) {
        // A Cholesky factorisation reads the upper triangle alone.
        if (row >= 0 && column >= row) {
          rows.push_back(row);
          columns.push_back(column);
          entries_.push_back(*entry);
        }
        ++entry;
      }
    }
    cell_sizes_.push_back(entries_.size() - before);
  };
  for (const CellBlock& block : blocks) {
    const std::size_t nodes = block.matrices.size() / block.unknowns.size();
    for (std::size_t start = 0; start < block.unknowns.size(); start += nodes) {
      add_cell(std::span(block.unknowns).subspan(start, nodes), &block.matrices[start * nodes]);
    }
  }
  const auto n = static_cast<PetscInt>(size);
  check(MatCreate(PETSC_COMM_SELF, petsc_->matrix.out()));
  check(MatSetSizes(petsc_->matrix, n, n, n, n));
  check(MatSetType(petsc_->matrix, MATSEQAIJ));
  check(MatSetPreallocationCOO(petsc_->matrix, std::ssize(rows), rows.data(), columns.data()));
  check(MatSetOption(petsc_->matrix, MAT_SPD, PETSC_TRUE));
  check(MatCreateVecs(petsc_->matrix, petsc_->solution.out(), petsc_->load.out()));

  petsc::create_cholesky(petsc_->solver);
}

SparseCholesky::~SparseCholesky() = default;

void SparseCholesky::factorise(std::span<const double> cell_factors) {
  std::vector<double> values = entries_;
  double* next = values.data();
  for (std::size_t cell = 0; cell < cell_sizes_.size(); ++cell) {
    for (std::size_t i = 0; i < cell_sizes_[cell]; ++i) *next++ *= cell_factors[cell];
  }
  const auto lock = petsc::lock();
  check(MatSetValuesCOO(petsc_->matrix, values.data(), INSERT_VALUES));
  check(KSPSetOperators(petsc_->solver, petsc_->matrix, petsc_->matrix));
  check(KSPSetUp(petsc_->solver));
}

std::vector<double> SparseCholesky::solve(std::span<const double> load) const {
  std::vector<double> solution(load.size());
  const auto lock = petsc::lock();
  check(VecPlaceArray(petsc_->load, load.data()));
  check(VecPlaceArray(petsc_->solution, solution.data()));
  const PetscErrorCode code = KSPSolve(petsc_->solver, petsc_->load, petsc_->solution);
  check(VecResetArray(petsc_->load));
  check(VecResetArray(petsc_->solution));
  check(code);
  return solution;
}

}  // namespace fluxloop
