#include "core/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace fluxloop {
namespace {

std::string duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

/// A log that cannot be written is no reason to stop the work.
void show(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace

void tell(std::string_view message) {
  show(fmt::format("{}\n", message));
}

Progress::Progress(std::string task)
    : task_(std::move(task)), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (line_open_) show("\n");
}

void Progress::update(double share, std::string_view detail) {
  const double now = watch_.seconds();
  const bool done = share >= 1;
  // A long job's log gets a line a minute.
  const double pause = terminal_ ? 0.2 : std::clamp(now / 5, 2.0, 60.0);
  if (share <= 0 || (!done && now - last_shown_ < pause)) return;
  last_shown_ = now;
  const std::string line = fmt::format(
      "{}: {:3.0f} %{}{}, {}", task_, 100 * share, detail.empty() ? "" : ", ", detail,
      done ? "done in " + duration(now) : duration(now * (1 - share) / share) + " left");
  line_open_ = terminal_ && !done;
  show(terminal_ ? fmt::format("\r\x1b[K{}{}", line, done ? "\n" : "") : line + '\n');
}

}  // namespace fluxloop
