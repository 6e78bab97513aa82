#pragma once

#include "plugins/runtime/session.h"
#include "plugins/runtime/turns.h"

namespace fluxloop::runtime {

/// A session at which a host's threads take turns. A fork takes a turn at every session, so that
/// the child gets each of them whole, and with none of our libraries' locks held.
class SharedSession {
 public:
  SharedSession();
  ~SharedSession();
  SharedSession(const SharedSession&) = delete;
  SharedSession& operator=(const SharedSession&) = delete;

  Turns turns;
  std::optional<Session> session;  ///< Make it and use it only during a turn.
};

}  // namespace fluxloop::runtime
