#pragma once

#include <span>
#include <string>

#include "fem/petsc_objects.h"
#include "fem/sparse_solver.h"

namespace fluxloop {

/// One rank's part in inverting a positive definite matrix. Every method is collective.
class RowSolver {
 public:
  /// Throws InputError for options that PETSc refuses.
  RowSolver(MPI_Comm ranks, const LinearMethod& method);

  void set_up(Mat matrix);
  /// Replaces this rank's rows of `count` loads with the solutions, and returns the most iterations
  /// that one took. Throws RunError if one does not converge.
  int solve_in_place(std::size_t count, std::span<double> values) const;

 private:
  void choose_multigrid(double tolerance);
  [[nodiscard]] int iterate(Mat loads, Mat solutions, PetscInt count) const;

  MPI_Comm ranks_;
  std::string prefix_;
  bool direct_;
  PetscReal tolerance_ = 0;
  petsc::Handle<KSP> solver_;
};

}  // namespace fluxloop
