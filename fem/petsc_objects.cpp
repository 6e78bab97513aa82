#include "fem/petsc_objects.h"

#include "core/error.h"
#include "parallel/mpi_session.h"

namespace fluxloop::petsc {

std::recursive_mutex& mutex() {
  static std::recursive_mutex only;
  return only;
}

void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  char* detail = nullptr;
  PetscErrorMessage(code, &kind, &detail);
  throw RunError("PETSc failed: {}. {}", kind != nullptr ? kind : "",
                 detail != nullptr ? detail : "");
}

// deal.II's MPI_InitFinalize would throw in a program in which MPI runs already.
std::unique_lock<std::recursive_mutex> lock() {
  std::unique_lock held(mutex());
  PetscBool running = PETSC_FALSE;
  check(PetscInitialized(&running));
  if (running == PETSC_TRUE) return held;
  start_mpi();
  // Each rank starts its solver when it first needs it, so this must not be collective.
  PETSC_COMM_WORLD = MPI_COMM_SELF;
  check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
  check(PetscInitializeNoArguments());
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  return held;
}

void agree_on_options(const World& ranks) {
  if (ranks.size() == 1) return;
  char* text = nullptr;
  check(PetscOptionsGetAll(nullptr, &text));
  const auto release = [](char* owned) { std::ignore = PetscFree(owned); };
  const std::string options = ranks.broadcast(std::unique_ptr<char, decltype(release)>(text).get());
  if (ranks.rank() == 0) return;
  check(PetscOptionsClear(nullptr));
  check(PetscOptionsInsertString(nullptr, options.c_str()));
}

}  // namespace fluxloop::petsc
