#include "app/termination.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <tuple>

namespace fluxloop {
namespace {

constexpr int seconds_of_reprieve = 3;
constexpr int milliseconds_to_clean_up = 500;

std::atomic<const Termination*> current = nullptr;
std::atomic<int> reprieves = 0;
std::atomic<bool> due = false;

// Only calls that are safe in a signal's handler may be made here, and in `end`.
void on_sigterm(int /*number*/) {
  const bool is_first = !due.exchange(true);
  if (reprieves == 0) Termination::end();
  if (!is_first) return;
  std::signal(SIGALRM, [](int /*number*/) { Termination::end(); });
  alarm(seconds_of_reprieve);
}

}  // namespace

Termination::Reprieve::Reprieve() {
  ++reprieves;
}

Termination::Reprieve::~Reprieve() {
  if (--reprieves == 0 && due) end();
}

Termination::Termination(std::string message, std::vector<std::filesystem::path> leftovers)
    : message_(std::move(message)), leftovers_(std::move(leftovers)) {
  current = this;
  earlier_ = std::signal(SIGTERM, on_sigterm);
}

Termination::Termination(bool others_have_reprieves) : Termination("", {}) {
  milliseconds_to_linger_ =
      milliseconds_to_clean_up + (others_have_reprieves ? 1000 * seconds_of_reprieve : 0);
}

Termination::~Termination() {
  std::signal(SIGTERM, earlier_);
}

bool Termination::is_due() {
  return due;
}

void Termination::end() {
  const Termination& self = *current;
  for (const auto& path : self.leftovers_) {
    if (unlink(path.c_str()) != 0) rmdir(path.c_str());
  }
  std::ignore = write(STDERR_FILENO, self.message_.data(), self.message_.size());
  poll(nullptr, 0, self.milliseconds_to_linger_);
  _exit(128 + SIGTERM);
}

}  // namespace fluxloop
