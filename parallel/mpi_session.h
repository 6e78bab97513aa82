#pragma once

namespace fluxloop {

/// Whether mpirun or srun started this process.
[[nodiscard]] bool under_launcher();

/// Starts MPI unless it is running, as it may be in a host program.
void start_mpi();

/// Ends MPI if `start_mpi` started it. Collective.
void stop_mpi();

}  // namespace fluxloop
