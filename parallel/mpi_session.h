#pragma once

#include <string_view>

namespace fluxloop {

/// Whether mpirun or srun started this process.
[[nodiscard]] bool under_launcher();

/// Starts MPI unless it is running, as it may be in a host program.
void start_mpi();

/// Ends MPI if `start_mpi` started it. Collective.
void stop_mpi();

/// Ends every rank, for a failure that this one cannot tell the others of.
[[noreturn]] void abort_job(std::string_view reason);

}  // namespace fluxloop
