#include "parallel/mpi_session.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

namespace fluxloop {
namespace {

bool& started_here() {
  static bool started = false;
  return started;
}

}  // namespace

bool under_launcher() {
  // Cray's launchers, and Slurm's plugins for them, set only the last two.
  return std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK",
                                        "MV2_COMM_WORLD_RANK", "PALS_RANKID", "ALPS_APP_PE"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

void start_mpi() {
  int running = 0;
  MPI_Initialized(&running);
  if (running != 0) return;
  if (!under_launcher()) {
    // A lone process needs no daemon and no network, and Open MPI starts ten times faster so.
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    // All lone processes of a user would share one, and remove it under each other.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  started_here() = true;
}

void stop_mpi() {
  if (started_here()) MPI_Finalize();
  started_here() = false;
}

void abort_job(std::string_view reason) {
  std::cerr << "error: one rank of a case failed alone: " << reason << '\n';
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

}  // namespace fluxloop
