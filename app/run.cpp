#include "app/mesh_check.h"
#include "app/sweep_job.h"
#include "app/training.h"
#include "core/error.h"
#include "parameter_sweeps/hold_out.h"

namespace fluxloop {

void run_command(const World& world, const Arguments& arguments) {
  SweepJob job(world, arguments);
  std::optional<Training> training;
  job.in_sweep_teams(true, [&](const World& leaders) {
    SnapshotSink sink;
    leaders.on_first_rank([&] {
      training.emplace(job, Curriculum{stream_order(job.study()), hold_out(job.study())});
      sink = {std::bind_front(&Training::consume, &*training), training->place()};
    });
    job.sweep(leaders, sink);
    leaders.on_first_rank([&] { check_mesh_of_base_case(job); });
  });
  world.on_first_rank([&] {
    try {
      training->finish(Dataset(job.staged(dataset_name)));
    } catch (const std::exception& error) {
      // The sweep may have taken days, so it is kept beside any earlier dataset.
      const auto kept = job.final_path("dataset.untrained.h5");
      std::filesystem::rename(job.staged(dataset_name), kept);
      throw RunError("{} The sweep is kept: use \"fluxloop train\" with --dataset {}", error.what(),
                     kept.string());
    }
    job.finish_sweep();
    training->conclude();
  });
}

}  // namespace fluxloop
