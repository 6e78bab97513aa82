#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fluxloop {

/// While this lives, SIGTERM ends the process with status 143, after it has removed the files and
/// the empty folders listed and printed the message. Nothing waits for a case or for another rank,
/// since whatever is finished is in a journal already. One may live at a time.
class Termination {
 public:
  /// While one of these lives, SIGTERM leaves the process a few seconds in which to save its work.
  class Reprieve {
   public:
    Reprieve();
    ~Reprieve();
    Reprieve(const Reprieve&) = delete;
    Reprieve& operator=(const Reprieve&) = delete;
  };

  Termination(std::string message, std::vector<std::filesystem::path> leftovers);
  /// For a rank with nothing to do. A launcher kills the others as soon as one has gone, so it goes
  /// last, and waits out any reprieve that they may have.
  explicit Termination(bool others_have_reprieves);
  ~Termination();
  Termination(const Termination&) = delete;
  Termination& operator=(const Termination&) = delete;

  /// Whether SIGTERM has come during a reprieve. Its holder should then save its work, and `end`.
  [[nodiscard]] static bool is_due();
  [[noreturn]] static void end();

 private:
  std::string message_;
  std::vector<std::filesystem::path> leftovers_;
  int milliseconds_to_linger_ = 0;
  void (*earlier_)(int);
};

}  // namespace fluxloop
