// A team whose last rank fails while the others wait for it, as they might within PETSc.
#include "core/error.h"
#include "parallel/mpi_session.h"
#include "parallel/team.h"

int main() try {
  using namespace fluxloop;
  const auto make = [](const World& members) -> Servant {
    return [&members](std::string_view /*request*/) {
      if (members.rank() + 1 == members.size()) throw RunError("it broke.");
      return members.receive().bytes;
    };
  };
  const World world;
  if (Team team(world, {make}); world.rank() == 0) {
    team.ask(std::vector<std::string>(world.size(), "wait"));
  } else {
    team.serve();
  }
  stop_mpi();
} catch (const std::exception&) {
  return 2;
}
