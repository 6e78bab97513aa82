#pragma once

#include "core/distributed.h"
#include "parallel/world.h"

namespace fluxloop {

/// Ranks that solve one case together. The first, which leads, runs the case as if it were alone.
/// The others know nothing of the study, and sleep until it asks them something.
class Team {
 public:
  /// Each rank makes its servant at the first request.
  Team(World members, ServantFactory factory);
  /// The leader's ends the others' `serve`.
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] const World& members() const { return members_; }

  /// Gives each rank's servant its request, which is not empty, and joins their answers in order.
  /// Throws if any of them does. For the leader.
  std::string ask(std::vector<std::string> requests);
  /// Answers requests for as long as the leader has the team. For the other ranks.
  void serve() noexcept;

 private:
  std::string answer(const std::string& request);

  World members_;
  ServantFactory factory_;
  Servant servant_;
};

}  // namespace fluxloop
