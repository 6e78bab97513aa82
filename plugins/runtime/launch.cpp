#include "plugins/runtime/launch.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <vector>

#include "core/error.h"
#include "plugins/runtime/channel.h"

namespace fluxloop::runtime {
namespace {

/// MPI_Init would take these to mean that the process is a rank of the host's job. They are set by
/// Open MPI, MPICH and its relatives, Slurm, Cray's launchers, Flux and IBM's jsrun.
bool is_from_launcher(std::string_view variable) {
  constexpr std::array prefixes{"OMPI_",  "ORTE_",   "PRTE_",     "PMIX_",           "PMI_",
                                "HYDRA_", "MPIRUN_", "SLURM_",    "PALS_",           "ALPS_",
                                "FLUX_",  "JSM_",    "MPI_LOCAL", "MV2_COMM_WORLD_", "I_MPI_PMI"};
  // This one says where PMIx is installed.
  return !variable.starts_with("PMIX_INSTALL_PREFIX=") &&
         std::ranges::any_of(prefixes,
                             [&](const char* start) { return variable.starts_with(start); });
}

std::vector<char*> environment_without_launcher() {
  std::vector<char*> kept;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!is_from_launcher(*variable)) kept.push_back(*variable);
  }
  kept.push_back(nullptr);
  return kept;
}

/// All that posix_spawn needs.
class Spawn {
 public:
  Spawn(const std::filesystem::path& program, std::string_view argument, int input)
      : words_{program.string(), std::string(argument)} {
    posix_spawn_file_actions_init(&files_);
    posix_spawn_file_actions_adddup2(&files_, input, STDIN_FILENO);
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setflags(
        &attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes_, &signals);
    // A warning must not stop the program, though it runs in the background or nobody reads it.
    sigemptyset(&signals);
    sigaddset(&signals, SIGTTOU);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigmask(&attributes_, &signals);
  }
  ~Spawn() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&files_);
  }
  Spawn(const Spawn&) = delete;
  Spawn& operator=(const Spawn&) = delete;

  /// Spawns from a go-between that ends at once, which orphans the program. Unlike a fork, the
  /// go-between copies no memory, runs no handlers and signals nobody when it ends. Returns errno.
  int run_detached() {
    std::vector<char> stack(std::size_t{256} << 10);
    // The go-between shares this process's memory, so no signal handler may run in it.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t go_between = clone(run, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, this);
    if (go_between < 0) {
      error_ = errno;
    } else {
      waitpid(go_between, nullptr, __WALL);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error_;
  }

 private:
  static int run(void* self) {
    Spawn& spawn = *static_cast<Spawn*>(self);
    const std::array<char*, 3> arguments{spawn.words_[0].data(), spawn.words_[1].data(), nullptr};
    pid_t program = 0;
    spawn.error_ = posix_spawn(&program, arguments[0], &spawn.files_, &spawn.attributes_,
                               arguments.data(), spawn.environment_.data());
    return 0;
  }

  std::array<std::string, 2> words_;
  std::vector<char*> environment_ = environment_without_launcher();
  posix_spawn_file_actions_t files_{};
  posix_spawnattr_t attributes_{};
  int error_ = 0;
};

/// A host may have closed a standard stream, and still write to it.
int copy_above_standard_streams(const Channel& end) {
  return fcntl(end.descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

}  // namespace

int launch_detached(const std::filesystem::path& program, std::string_view argument) {
  const auto failure = [&](int error) {
    return RunError("{} does not start: {}.{}", program.string(),
                    std::generic_category().message(error),
                    error == ENOENT ? " Install fluxloop again." : "");
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw failure(errno);
  const Channel ours(ends[0]);
  const Channel theirs(ends[1]);
  if (const int error = Spawn(program, argument, theirs.descriptor()).run_detached())
    throw failure(error);
  const int kept = copy_above_standard_streams(ours);
  if (kept < 0) throw failure(errno);
  return kept;
}

}  // namespace fluxloop::runtime
