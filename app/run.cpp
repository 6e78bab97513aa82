#include "app/mesh_check.h"
#include "app/sweep_job.h"
#include "app/training.h"
#include "core/error.h"
#include "parameter_sweeps/fingerprint.h"
#include "parameter_sweeps/hold_out.h"

namespace fluxloop {

void run_command(const World& world, const Arguments& arguments) {
  SweepJob job(world, arguments);
  std::optional<Training> training;
  job.in_sweep_teams(true, [&](const World& leaders) {
    SnapshotSink sink;
    std::map<std::string, Provenance> models;
    leaders.on_first_rank([&] {
      const Study& study = job.study();
      const Curriculum curriculum{stream_order(study), hold_out(study)};
      training.emplace(job, curriculum);
      models = planned_models(study, curriculum, fingerprint(study, Recorder(study)));
      sink = {std::bind_front(&Training::consume, &*training), training->place()};
    });
    job.sweep(leaders, sink, std::move(models));
    leaders.on_first_rank([&] { check_mesh_of_base_case(job); });
  });
  world.on_first_rank([&] {
    try {
      training->finish(Dataset(job.staged(dataset_name)));
    } catch (const std::exception& error) {
      // The sweep may have taken days, so it is kept beside any earlier dataset.
      const auto kept = job.keep_dataset_as("dataset.untrained.h5");
      throw RunError("{} The sweep is kept: use \"fluxloop train\" with --dataset {}", error.what(),
                     kept.string());
    }
    job.finish_sweep();
    training->conclude();
  });
}

}  // namespace fluxloop
