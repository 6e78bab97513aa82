#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace fluxloop {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Tells the person watching something, on a line of its own on the standard error.
void tell(std::string_view message);

/// Shows how far a task is and the time left: on one line in a terminal, and as an occasional
/// plain line in a log.
class Progress {
 public:
  explicit Progress(std::string task);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `share` is the part that is done, and the task ends when it reaches 1.
  void update(double share, std::string_view detail = {});

 private:
  std::string task_;
  bool terminal_;
  bool line_open_ = false;
  Stopwatch watch_;
  double last_shown_ = 0;
};

}  // namespace fluxloop
