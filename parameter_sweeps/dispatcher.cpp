#include "parameter_sweeps/dispatcher.h"

namespace fluxloop {

Dispatcher::Dispatcher(std::vector<Batch> batches, std::size_t window)
    : batches_(std::move(batches)), window_(window) {}

std::optional<Dispatcher::Batch> Dispatcher::claim() {
  const std::scoped_lock lock(mutex_);
  if (abandoned_ || claimed_ == batches_.size()) return Batch{};
  if (batches_[claimed_].end > taken_ + window_) return std::nullopt;
  return batches_[claimed_++];
}

void Dispatcher::deliver(std::size_t position, std::string result) {
  const std::scoped_lock lock(mutex_);
  waiting_[position] = std::move(result);
  changed_.notify_all();
}

std::optional<std::string> Dispatcher::take() {
  const std::scoped_lock lock(mutex_);
  auto entry = waiting_.extract(taken_);
  if (entry.empty()) return std::nullopt;
  ++taken_;
  return std::move(entry.mapped());
}

void Dispatcher::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return abandoned_ || waiting_.contains(taken_); });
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

std::size_t Dispatcher::delivered() const {
  const std::scoped_lock lock(mutex_);
  return taken_ + waiting_.size();
}

}  // namespace fluxloop
