#pragma once

#include <filesystem>
#include <memory>

#include "plugins/runtime/solver_protocol.h"

namespace fluxloop::runtime {

/// The process in which one model's solvers run, so that their MPI, PETSc, Gmsh and threads stay
/// out of the host. It starts with the first request, and ends when this or the host does. It is
/// for one thread at a time.
class SolverProcess {
 public:
  /// Owns an object in the process. It is null once that process has gone.
  class Object {
   public:
    explicit operator bool() const { return id_ && !process_.expired(); }
    [[nodiscard]] ObjectId id() const { return id_ ? *id_ : 0; }

   private:
    friend SolverProcess;
    std::weak_ptr<void> process_;
    std::shared_ptr<const ObjectId> id_;
  };

  SolverProcess();

  /// `request` is a packed `Request` with its arguments. Throws what the solver throws, or RunError
  /// if the process has died; the next request then starts another.
  [[nodiscard]] std::string ask(const Object& target, std::string_view request);
  /// For a request that makes an object.
  [[nodiscard]] Object make(const Object& target, std::string_view request);
  /// In the child of a fork, leaves the process to the parent.
  void disown() { connection_.reset(); }

 private:
  struct Connection;

  std::filesystem::path program_;
  std::shared_ptr<Connection> connection_;
};

}  // namespace fluxloop::runtime
