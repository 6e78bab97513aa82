#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace fluxloop::runtime {

/// A recursive mutex that a thread in a tight loop cannot keep from one that waits. Unlike
/// std::recursive_mutex, it is still held by the same thread in the child of a fork.
class Turns {
 public:
  void lock() {
    if (!is_mine()) {
      // Whoever waits holds the gate, so the thread that has just had its turn cannot overtake.
      const std::scoped_lock next(gate_);
      turn_.lock();
      holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    ++depth_;
  }

  void unlock() {
    if (--depth_ > 0) return;
    holder_.store({}, std::memory_order_relaxed);
    turn_.unlock();
  }

  [[nodiscard]] bool is_mine() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  /// For the child of a fork, which has none of the threads that were waiting.
  void forget_waiters() { std::construct_at(&gate_); }

 private:
  std::mutex gate_;
  std::mutex turn_;
  std::atomic<std::thread::id> holder_;
  int depth_ = 0;
};

}  // namespace fluxloop::runtime
