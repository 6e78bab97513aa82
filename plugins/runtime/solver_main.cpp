// fluxloop-solver: the process in which a model that is embedded in a host runs its solver. Its
// standard input is a socket to the host, and its argument is the host's version of fluxloop.
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "core/installation.h"
#include "core/progress.h"
#include "parallel/mpi_session.h"
#include "plugins/own_process.h"
#include "plugins/runtime/channel.h"
#include "plugins/runtime/solver_service.h"

namespace fluxloop::runtime {
namespace {

/// A copy of one of the host's pipes, sockets or locked files would outlast the host's closing it.
void close_inherited_files() {
  std::vector<int> descriptors;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    descriptors.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : descriptors) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
}

/// Ends the process once the host has gone, even in the middle of a solve. An idle one has a moment
/// to end in good order.
[[noreturn]] void end_with_host() {
  pollfd host{.fd = STDIN_FILENO, .events = POLLRDHUP};
  while (poll(&host, 1, -1) <= 0) continue;
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::_Exit(0);
}

[[noreturn]] void serve() {
  close_inherited_files();
  prepare_own_process();
  std::thread(end_with_host).detach();
  const Channel host(STDIN_FILENO);
  SolverService service;
  while (const auto message = host.receive()) {
    const std::string reply = service.reply_to(*message);
    std::fflush(stdout);
    if (!host.send(reply)) break;
  }
  stop_mpi();
  std::_Exit(0);
}

}  // namespace
}  // namespace fluxloop::runtime

int main(int argc, char** argv) try {
  if (argc == 2 && argv[1] == fluxloop::version()) fluxloop::runtime::serve();
  fluxloop::tell(fmt::format(
      "error: fluxloop-solver is for the runtime library of fluxloop {} alone, which starts it. "
      "After an upgrade, start your program again.",
      fluxloop::version()));
  return 2;
} catch (const std::exception& error) {
  fluxloop::tell(error.what());
  return 1;
}
