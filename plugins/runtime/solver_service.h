#pragma once

#include <any>
#include <map>

#include "core/study.h"
#include "plugins/runtime/solver_protocol.h"

namespace fluxloop::runtime {

/// Carries out a host's requests in the solver's process, and holds the objects that they make.
class SolverService {
 public:
  /// A failure is part of the reply.
  [[nodiscard]] std::string reply_to(std::string_view message);

 private:
  [[nodiscard]] std::string carry_out(std::string_view message);
  [[nodiscard]] std::string for_solver(const std::shared_ptr<FieldModel>& solver, Request request,
                                       std::string_view arguments);
  [[nodiscard]] Case case_of(const CasePacket& packet) const;

  /// Returns the object's packed id. The object keeps the solver that made it alive.
  template <typename T>
  [[nodiscard]] std::string keep(std::unique_ptr<T> object, std::shared_ptr<FieldModel> maker = {});
  template <typename T>
  [[nodiscard]] std::shared_ptr<T> find(ObjectId id) const;

  std::map<ObjectId, std::any> objects_;
  ObjectId last_ = 0;
};

}  // namespace fluxloop::runtime
