#include "app/job.h"

namespace fluxloop {

void sweep_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  world.on_first_rank([&] { job.open_output({}); });
  job.sweep({});
  world.on_first_rank([&] { job.finish(); });
}

}  // namespace fluxloop
