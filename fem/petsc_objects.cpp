#include "fem/petsc_objects.h"

#include "core/error.h"
#include "core/progress.h"
#include "core/text.h"
#include "parallel/mpi_session.h"

namespace fluxloop::petsc {
namespace {

/// Gives the type of PetscErrorMessage's detail, which later releases of PETSc make const.
template <typename Code, typename Detail>
Detail detail_of(PetscErrorCode (*)(Code, const char**, Detail*));

}  // namespace

std::recursive_mutex& mutex() {
  static std::recursive_mutex only;
  return only;
}

void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  decltype(detail_of(PetscErrorMessage)) detail = nullptr;
  std::ignore = PetscErrorMessage(code, &kind, &detail);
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
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  check(PetscInitializeNoArguments());
  return held;
}

void agree_on_options(const World& ranks, const std::string& prefix) {
  char* text = nullptr;
  check(PetscOptionsGetAll(nullptr, &text));
  const auto release = [](char* owned) { std::ignore = PetscFree(owned); };
  const std::string options = ranks.broadcast(std::unique_ptr<char, decltype(release)>(text).get());
  ranks.on_first_rank([&] {
    const char* variable = std::getenv("PETSC_OPTIONS");
    const std::string given = lower_case(variable != nullptr ? variable : "");
    for (const std::string& word : split(lower_case(options), ' ')) {
      if (!word.starts_with('-' + prefix) || given.find(word) != std::string::npos) continue;
      throw InputError(
          "PETSc has the option {} from a file, such as petscrc, or from YAML. Write it out in "
          "PETSC_OPTIONS instead, where a sweep takes note of it.",
          word);
    }
  });
  if (ranks.rank() == 0) return;
  check(PetscOptionsClear(nullptr));
  check(PetscOptionsInsertString(nullptr, options.c_str()));
}

void tell_of_unused_options(const std::string& prefix) {
  PetscInt count = 0;
  char** names = nullptr;
  check(PetscOptionsLeftGet(nullptr, &count, &names, nullptr));
  const std::vector<std::string> unused(names, names + count);
  check(PetscOptionsLeftRestore(nullptr, &count, &names, nullptr));
  for (const std::string& name : unused) {
    if (!name.starts_with(prefix)) continue;
    tell(fmt::format("warning: PETSC_OPTIONS: -{} has no effect. Check its spelling.", name));
    // Asking for it marks it as used.
    PetscBool given = PETSC_FALSE;
    check(PetscOptionsHasName(nullptr, nullptr, ('-' + name).c_str(), &given));
  }
}

}  // namespace fluxloop::petsc
