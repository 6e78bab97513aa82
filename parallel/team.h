#pragma once

#include <map>

#include "parallel/world.h"

namespace fluxloop {

/// Ranks that solve one case together. The first, which leads, runs the case. The others know
/// nothing of the study, and sleep until it orders them to work on their parts of it.
class Team {
 public:
  /// What the other ranks do for the order under whose name this is registered.
  struct Task {
    void (*run)(Team& team, std::string_view arguments);
  };
  using Loader = std::function<void(const std::string& module)>;

  Team(World members, Loader loader) : members_(std::move(members)), loader_(std::move(loader)) {}
  /// The leader's ends the others' `serve`.
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] const World& members() const { return members_; }

  /// Obeys orders for as long as the leader has the team. For the other ranks.
  void serve() noexcept;
  /// Such a rank's part of a distributed object.
  [[nodiscard]] std::shared_ptr<void>& part(std::size_t name) { return parts_[name]; }

  // The rest are for the leader.

  /// Has the others run a task while it does `own` work. Throws if any of them does.
  void order(const std::string& task, const std::string& arguments,
             const std::function<void()>& own);
  /// Has the others load the module that registers some tasks.
  void load(const std::string& module);
  /// For a new distributed object.
  [[nodiscard]] std::size_t new_name() { return ++names_; }
  /// Ends every rank's part of one.
  void forget(std::size_t name, std::shared_ptr<void> own) noexcept;

 private:
  void obey(std::string_view order);

  World members_;
  Loader loader_;
  std::map<std::size_t, std::shared_ptr<void>> parts_;
  std::size_t names_ = 0;
};

}  // namespace fluxloop
