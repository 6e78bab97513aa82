// A parallel program that embeds a model. Usage: mpi_host MODEL
// It hands over before MPI_Init, and its odd ranks do so during and after its use of MPI too.
#include <fmt/core.h>
#include <mpi.h>

#include "fluxloop/model.h"

int main(int argc, char** argv) try {
  const auto field = [&](double width) {
    fluxloop::runtime::Model model(argv[1]);
    model.set("mesh.rail_width", width);
    return model.evaluate({{0, 0, 0}}).flux_density[31];
  };
  const double before = field(0.007);
  int started = 0;
  MPI_Initialized(&started);
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double width = rank % 2 == 1 ? 0.007 : 0.006;

  // This one outlives MPI.
  fluxloop::runtime::Model kept(argv[1]);
  kept.set("mesh.rail_width", width);
  const double during = kept.evaluate({{0, 0, 0}}).flux_density[31];
  auto hand_overs = static_cast<int>(kept.hand_overs());
  MPI_Allreduce(MPI_IN_PLACE, &hand_overs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Finalize();

  fmt::print("{} {} {} {} {} {}\n", rank, started, hand_overs, before, during, field(width));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
