#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "parameter_sweeps/worker.h"

namespace fluxloop {

/// Hands out batches of cases, and keeps the reports on them until they are collected. Thread-safe.
class Dispatcher {
 public:
  /// Cuts the `wanted` cases of each group into batches small enough to give each worker several.
  Dispatcher(std::span<const std::vector<std::size_t>> groups,
             const std::function<bool(std::size_t)>& wanted, std::size_t workers);

  /// The number of its cases.
  [[nodiscard]] std::size_t size() const { return cases_.size(); }
  /// The next batch, which lives as long as this dispatcher; empty if no work is left.
  [[nodiscard]] std::span<const std::size_t> claim();
  void deliver(std::vector<CaseReport> reports);
  /// The reports that have come since the last call.
  [[nodiscard]] std::vector<CaseReport> collect();
  /// Waits until there is a report to collect, or the work is abandoned.
  void wait();
  /// Hands out no more work.
  void abandon();
  [[nodiscard]] bool abandoned() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::size_t> cases_;
  std::vector<std::size_t> bounds_{0};  ///< Of the batches, in `cases_`.
  std::size_t claimed_ = 0;
  std::vector<CaseReport> reports_;
  bool abandoned_ = false;
};

}  // namespace fluxloop
