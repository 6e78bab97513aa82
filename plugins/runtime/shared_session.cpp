#include "plugins/runtime/shared_session.h"

#include <pthread.h>

#include <set>

namespace fluxloop::runtime {
namespace {

/// All the sessions of this process.
struct Roll {
  std::mutex mutex;
  std::set<SharedSession*> sessions;
};

/// It is never destroyed, since a host may free its models while it exits.
Roll& roll() {
  static Roll* const only = new Roll;
  return *only;
}

void before_fork() {
  roll().mutex.lock();
  for (SharedSession* shared : roll().sessions) shared->turns.lock();
}

void after_fork() {
  for (SharedSession* shared : roll().sessions) shared->turns.unlock();
  roll().mutex.unlock();
}

void after_fork_in_child() {
  for (SharedSession* shared : roll().sessions) {
    shared->turns.forget_waiters();
    if (shared->session) shared->session->leave_solver_to_parent();
  }
  after_fork();
}

[[maybe_unused]] const int registered =
    pthread_atfork(before_fork, after_fork, after_fork_in_child);

}  // namespace

SharedSession::SharedSession() {
  const std::scoped_lock lock(roll().mutex);
  roll().sessions.insert(this);
}

SharedSession::~SharedSession() {
  turns.lock();
  session.reset();
  while (turns.is_mine()) turns.unlock();
  const std::scoped_lock lock(roll().mutex);
  roll().sessions.erase(this);
}

}  // namespace fluxloop::runtime
