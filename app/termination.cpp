#include "app/termination.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

namespace fluxloop {
namespace {

constexpr int milliseconds_to_linger = 500;

std::atomic<const Termination*> current = nullptr;

}  // namespace

Termination::Termination(std::string message, std::vector<std::filesystem::path> leftovers)
    : message_(std::move(message)), leftovers_(std::move(leftovers)) {
  current = this;
  earlier_ = std::signal(SIGTERM, on_signal);
}

Termination::~Termination() {
  std::signal(SIGTERM, earlier_);
}

// Only calls that are safe in a signal's handler may be made here.
void Termination::on_signal(int number) {
  const Termination& self = *current;
  for (const auto& path : self.leftovers_) {
    if (unlink(path.c_str()) != 0) rmdir(path.c_str());
  }
  std::ignore = write(STDERR_FILENO, self.message_.data(), self.message_.size());
  // mpirun kills the other ranks as soon as one has gone, so those with nothing to do go last.
  if (self.leftovers_.empty()) poll(nullptr, 0, milliseconds_to_linger);
  _exit(128 + number);
}

}  // namespace fluxloop
