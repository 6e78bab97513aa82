// A team whose last rank fails while the others wait for it, as they might within PETSc.
#include "core/error.h"
#include "parallel/distributed_object.h"
#include "parallel/mpi_session.h"

namespace fluxloop {
namespace {

std::shared_ptr<std::string> wait_for_last(const World& ranks, int rank) {
  if (rank + 1 == ranks.size()) throw RunError("it broke.");
  return std::make_shared<std::string>(ranks.receive().bytes);
}

}  // namespace
}  // namespace fluxloop

int main() try {
  using namespace fluxloop;
  const World world;
  if (Team team(world, [](const std::string&) {}); world.rank() == 0) {
    std::ignore = Distributed<std::string>::from_pieces<&wait_for_last>(
        team, "", [](int rank) { return rank; });
  } else {
    team.serve();
  }
  stop_mpi();
} catch (const std::exception&) {
  return 2;
}
