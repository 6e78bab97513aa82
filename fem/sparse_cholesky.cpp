#include "fem/sparse_cholesky.h"

#include <petscksp.h>

#include <mutex>

#include "core/error.h"
#include "parallel/mpi_session.h"

namespace fluxloop {
namespace {

/// PETSc is not thread-safe, and a program may hold solvers in several threads.
std::recursive_mutex& petsc_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  char* detail = nullptr;
  PetscErrorMessage(code, &kind, &detail);
  throw RunError("PETSc failed: {}. {}", kind != nullptr ? kind : "",
                 detail != nullptr ? detail : "");
}

/// deal.II's MPI_InitFinalize would throw in a program in which MPI runs already.
void start_petsc() {
  PetscBool running = PETSC_FALSE;
  check(PetscInitialized(&running));
  if (running == PETSC_TRUE) return;
  start_mpi();
  // Each rank starts its solver when it first needs it, so this must not be collective.
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
  check(PetscInitializeNoArguments());
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
}

}  // namespace

struct SparseCholesky::Objects {
  Mat matrix = nullptr;
  KSP solver = nullptr;
  Vec load = nullptr;
  Vec solution = nullptr;

  Objects() = default;
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    const std::scoped_lock lock(petsc_mutex());
    KSPDestroy(&solver);
    MatDestroy(&matrix);
    VecDestroy(&load);
    VecDestroy(&solution);
  }
};

SparseCholesky::SparseCholesky(std::size_t size, std::span<const CellBlock> blocks)
    : petsc_(std::make_unique<Objects>()) {
  const std::scoped_lock lock(petsc_mutex());
  start_petsc();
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
  check(MatCreate(PETSC_COMM_SELF, &petsc_->matrix));
  check(MatSetSizes(petsc_->matrix, n, n, n, n));
  check(MatSetType(petsc_->matrix, MATSEQAIJ));
  check(MatSetPreallocationCOO(petsc_->matrix, std::ssize(rows), rows.data(), columns.data()));
  check(MatSetOption(petsc_->matrix, MAT_SPD, PETSC_TRUE));
  check(MatCreateVecs(petsc_->matrix, &petsc_->solution, &petsc_->load));

  check(KSPCreate(PETSC_COMM_SELF, &petsc_->solver));
  check(KSPSetType(petsc_->solver, KSPPREONLY));
  check(KSPSetErrorIfNotConverged(petsc_->solver, PETSC_TRUE));
  PC factor = nullptr;
  check(KSPGetPC(petsc_->solver, &factor));
  check(PCSetType(factor, PCCHOLESKY));
  check(PCFactorSetMatSolverType(factor, MATSOLVERCHOLMOD));
}

SparseCholesky::~SparseCholesky() = default;

void SparseCholesky::factorise(std::span<const double> cell_factors) {
  std::vector<double> values = entries_;
  double* next = values.data();
  for (std::size_t cell = 0; cell < cell_sizes_.size(); ++cell) {
    for (std::size_t i = 0; i < cell_sizes_[cell]; ++i) *next++ *= cell_factors[cell];
  }
  const std::scoped_lock lock(petsc_mutex());
  check(MatSetValuesCOO(petsc_->matrix, values.data(), INSERT_VALUES));
  check(KSPSetOperators(petsc_->solver, petsc_->matrix, petsc_->matrix));
  check(KSPSetUp(petsc_->solver));
}

std::vector<double> SparseCholesky::solve(std::span<const double> load) const {
  std::vector<double> solution(load.size());
  const std::scoped_lock lock(petsc_mutex());
  check(VecPlaceArray(petsc_->load, load.data()));
  check(VecPlaceArray(petsc_->solution, solution.data()));
  const PetscErrorCode code = KSPSolve(petsc_->solver, petsc_->load, petsc_->solution);
  check(VecResetArray(petsc_->load));
  check(VecResetArray(petsc_->solution));
  check(code);
  return solution;
}

}  // namespace fluxloop
