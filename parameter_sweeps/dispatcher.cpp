#include "parameter_sweeps/dispatcher.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace fluxloop {
namespace {

constexpr std::size_t largest_batch = 64;

}  // namespace

Dispatcher::Dispatcher(std::span<const std::vector<std::size_t>> groups,
                       const std::function<bool(std::size_t)>& wanted, std::size_t workers) {
  std::vector<std::size_t> group_ends;
  for (const auto& group : groups) {
    std::ranges::copy_if(group, std::back_inserter(cases_), wanted);
    group_ends.push_back(cases_.size());
  }
  const std::size_t size = std::clamp<std::size_t>(cases_.size() / (2 * workers), 1, largest_batch);
  for (const std::size_t end : group_ends) {
    while (bounds_.back() < end) bounds_.push_back(std::min(bounds_.back() + size, end));
  }
}

std::span<const std::size_t> Dispatcher::claim() {
  const std::scoped_lock lock(mutex_);
  if (abandoned_ || claimed_ + 1 == bounds_.size()) return {};
  const std::size_t begin = bounds_[claimed_++];
  return std::span(cases_).subspan(begin, bounds_[claimed_] - begin);
}

void Dispatcher::deliver(std::vector<CaseReport> reports) {
  const std::scoped_lock lock(mutex_);
  std::ranges::move(reports, std::back_inserter(reports_));
  changed_.notify_all();
}

std::vector<CaseReport> Dispatcher::collect() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(reports_, {});
}

void Dispatcher::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return abandoned_ || !reports_.empty(); });
}

void Dispatcher::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

bool Dispatcher::abandoned() const {
  const std::scoped_lock lock(mutex_);
  return abandoned_;
}

}  // namespace fluxloop
