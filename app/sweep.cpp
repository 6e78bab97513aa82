#include "app/sweep_job.h"

namespace fluxloop {

void sweep_command(const World& world, const Arguments& arguments) {
  SweepJob job(world, arguments);
  job.in_sweep_teams(false, [&](const World& leaders) { job.sweep(leaders); });
  world.on_first_rank([&] { job.finish_sweep(); });
}

}  // namespace fluxloop
