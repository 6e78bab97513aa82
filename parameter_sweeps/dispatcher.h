#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace fluxloop {

/// Hands out runs of a sequence of cases, and puts what comes back in order again. No run is handed
/// out beyond a window ahead of the consumer, which bounds the results that wait. Thread-safe.
class Dispatcher {
 public:
  /// Positions in the sequence.
  struct Batch {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  /// `batches` cover the sequence in order. `window` is no smaller than the largest of them.
  Dispatcher(std::vector<Batch> batches, std::size_t window);

  /// The next batch; an empty one if no work is left; nothing while the window is full.
  [[nodiscard]] std::optional<Batch> claim();
  void deliver(std::size_t position, std::string result);
  /// The next result in order, if it has come.
  [[nodiscard]] std::optional<std::string> take();
  /// Waits until `take` has a result or the work is abandoned.
  void wait();
  /// Hands out no more work.
  void abandon();

  [[nodiscard]] bool abandoned() const;
  [[nodiscard]] std::size_t delivered() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch> batches_;
  std::size_t window_;
  std::size_t claimed_ = 0;
  std::size_t taken_ = 0;
  std::map<std::size_t, std::string> waiting_;
  bool abandoned_ = false;
};

}  // namespace fluxloop
