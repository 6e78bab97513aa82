#include "fem/row_solver.h"

#include <algorithm>
#include <vector>

#include "core/error.h"

namespace fluxloop {
namespace {

using petsc::check;
using petsc::Handle;

constexpr PetscInt most_iterations = 1000;
/// For a load that is negligible beside another.
constexpr double loosest_tolerance = 0.1;

/// The coarsening suits three dimensions. A forward sweep before the coarse grid and a backward one
/// after it keep the cycle symmetric, and their l1 form converges on any number of ranks.
constexpr std::pair<const char*, const char*> multigrid_options[] = {  // NOLINT(*-c-arrays)
    {"pc_type", "hypre"},
    {"pc_hypre_boomeramg_coarsen_type", "HMIS"},
    {"pc_hypre_boomeramg_interp_type", "ext+i"},
    {"pc_hypre_boomeramg_P_max", "4"},
    {"pc_hypre_boomeramg_strong_threshold", "0.5"},
    {"pc_hypre_boomeramg_relax_type_down", "l1-Gauss-Seidel"},
    {"pc_hypre_boomeramg_relax_type_up", "backward-l1-Gauss-Seidel"},
    {"pc_hypre_boomeramg_no_CF", "true"}};

}  // namespace

RowSolver::RowSolver(MPI_Comm ranks, const LinearMethod& method)
    : ranks_(ranks), prefix_(method.prefix), direct_(!method.multigrid) {
  check(KSPCreate(ranks, solver_.out()));
  if (!direct_) {
    choose_multigrid(method.tolerance);
    return;
  }
  check(KSPSetType(solver_, KSPPREONLY));
  check(KSPSetErrorIfNotConverged(solver_, PETSC_TRUE));
  PC factor = nullptr;
  check(KSPGetPC(solver_, &factor));
  check(PCSetType(factor, PCCHOLESKY));
  check(PCFactorSetMatSolverType(factor, MATSOLVERCHOLMOD));
}

void RowSolver::choose_multigrid(double tolerance) {
  std::vector<std::string> defaults;
  for (const auto& [option, value] : multigrid_options) {
    const std::string name = '-' + prefix_ + option;
    PetscBool given = PETSC_FALSE;
    check(PetscOptionsHasName(nullptr, nullptr, name.c_str(), &given));
    if (given == PETSC_TRUE) continue;
    check(PetscOptionsSetValue(nullptr, name.c_str(), value));
    defaults.push_back(name);
  }
  check(KSPSetType(solver_, KSPCG));
  check(KSPSetTolerances(solver_, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, most_iterations));
  check(KSPSetOptionsPrefix(solver_, prefix_.c_str()));
  // Under a good preconditioner this norm of the residual is the error's energy norm. Most other
  // methods lack it.
  PetscBool other_method = PETSC_FALSE;
  check(PetscOptionsHasName(nullptr, prefix_.c_str(), "-ksp_type", &other_method));
  if (other_method == PETSC_FALSE) check(KSPSetNormType(solver_, KSP_NORM_NATURAL));
  const PetscErrorCode code = KSPSetFromOptions(solver_);
  for (const std::string& name : defaults) check(PetscOptionsClearValue(nullptr, name.c_str()));
  try {
    check(code);
  } catch (const RunError& error) {
    throw InputError("PETSC_OPTIONS: mend or remove those that start with -{}. {}", prefix_,
                     error.what());
  }
  check(KSPGetTolerances(solver_, &tolerance_, nullptr, nullptr, nullptr));
}

void RowSolver::set_up(Mat matrix) {
  check(KSPSetOperators(solver_, matrix, matrix));
  check(KSPSetUp(solver_));
}

int RowSolver::solve_in_place(std::size_t count, std::span<double> values) const {
  std::vector<double> given(values.begin(), values.end());
  const auto rows = static_cast<PetscInt>(values.size() / count);
  const auto columns = static_cast<PetscInt>(count);
  Handle<Mat> loads;
  Handle<Mat> solutions;
  check(MatCreateDense(ranks_, rows, PETSC_DECIDE, PETSC_DETERMINE, columns, given.data(),
                       loads.out()));
  check(MatCreateDense(ranks_, rows, PETSC_DECIDE, PETSC_DETERMINE, columns, values.data(),
                       solutions.out()));
  if (!direct_) return iterate(loads, solutions, columns);
  // The factor is read once for all the loads.
  check(KSPMatSolve(solver_, loads, solutions));
  return 0;
}

int RowSolver::iterate(Mat loads, Mat solutions, PetscInt count) const {
  std::vector<PetscReal> norms(count);
  check(MatGetColumnNorms(loads, NORM_2, norms.data()));
  const PetscReal largest = std::ranges::max(norms);
  PetscInt most = 0;
  for (PetscInt column = 0; column < count; ++column) {
    if (norms[column] == 0) continue;
    const PetscReal tolerance = std::min(tolerance_ * (largest / norms[column]), loosest_tolerance);
    check(KSPSetTolerances(solver_, tolerance, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
    Vec load = nullptr;
    Vec solution = nullptr;
    check(MatDenseGetColumnVecRead(loads, column, &load));
    check(MatDenseGetColumnVecWrite(solutions, column, &solution));
    const PetscErrorCode code = KSPSolve(solver_, load, solution);
    check(MatDenseRestoreColumnVecWrite(solutions, column, &solution));
    check(MatDenseRestoreColumnVecRead(loads, column, &load));
    check(code);
    KSPConvergedReason reason{};
    PetscInt iterations = 0;
    check(KSPGetConvergedReason(solver_, &reason));
    check(KSPGetIterationNumber(solver_, &iterations));
    if (reason < 0) {
      throw RunError(
          "multigrid did not converge: {} after {} iterations. Check the mesh for slivers and "
          "PETSC_OPTIONS for -{}*, or set solver.linear: cholesky.",
          KSPConvergedReasons[reason], iterations, prefix_);
    }
    most = std::max(most, iterations);
  }
  return static_cast<int>(most);
}

}  // namespace fluxloop
