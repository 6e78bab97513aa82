#pragma once

// Only the sparse solver's own files include this, so that PETSc stays out of the physics.
#include <petscksp.h>

#include <mutex>

#include "parallel/world.h"

namespace fluxloop::petsc {

/// PETSc is not thread-safe, and a program may hold solvers in several threads.
[[nodiscard]] std::recursive_mutex& mutex();
/// Takes that, and starts PETSc if need be.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

/// Gives every rank the options of the first, since a launcher need not give each the same
/// environment. Throws InputError for one under the prefix that is not from PETSC_OPTIONS, by which
/// alone a sweep tells its cases apart. Collective.
void agree_on_options(const World& ranks, const std::string& prefix);
/// Warns, once, of each option under the prefix that nothing has read.
void tell_of_unused_options(const std::string& prefix);

/// Throws RunError for a code other than zero.
void check(PetscErrorCode code);

/// Owns one of PETSc's objects.
template <typename T>
class Handle {
 public:
  Handle() = default;
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (object_ == nullptr) return;
    const std::scoped_lock held(mutex());
    PetscObjectDestroy(reinterpret_cast<PetscObject*>(&object_));
  }

  operator T() const { return object_; }  // NOLINT(google-explicit-constructor)
  /// For a function that creates it.
  [[nodiscard]] T* out() { return &object_; }

 private:
  T object_ = nullptr;
};

}  // namespace fluxloop::petsc
