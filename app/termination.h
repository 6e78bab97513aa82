#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fluxloop {

/// While this lives, SIGTERM ends the process at once with status 143, after it has removed the
/// files and the empty folders listed and printed the message. Nothing waits for a case or for
/// another rank, since whatever is finished is in a journal already. One may live at a time.
class Termination {
 public:
  Termination(std::string message, std::vector<std::filesystem::path> leftovers);
  ~Termination();
  Termination(const Termination&) = delete;
  Termination& operator=(const Termination&) = delete;

 private:
  static void on_signal(int number);

  std::string message_;
  std::vector<std::filesystem::path> leftovers_;
  void (*earlier_)(int);
};

}  // namespace fluxloop
