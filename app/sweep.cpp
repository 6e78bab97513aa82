#include "app/job.h"

namespace fluxloop {

void sweep_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  job.in_sweep_teams([&](const World& /*leaders*/) { job.sweep({}); });
  world.on_first_rank([&] { job.finish(); });
}

}  // namespace fluxloop
