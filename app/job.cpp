#include "app/job.h"

#include "core/error.h"
#include "parameter_sweeps/record.h"
#include "plugins/modules.h"

namespace fluxloop {

Job::Job(const World& world, const Arguments& arguments)
    : Results(world, arguments), world_(&world) {
  world.together([&] { study_ = std::make_unique<Study>(arguments.study, arguments.overrides); });
}

void Job::sweep(const SnapshotSink& sink) {
  world_->together([&] {
    require_memory(*study_);
    if (world_->rank() > 0) return;
    const double need = Recorder(*study_).peak_disk_bytes();
    const auto room = static_cast<double>(std::filesystem::space(final_path("")).available);
    if (need > room) {
      throw InputError(
          "--out {}: the sweep needs {:.3g} GB there, and {:.3g} GB are free. Make room, "
          "or lower dataset.points.",
          final_path("").string(), need / 1e9, room / 1e9);
    }
  });
  const SweepTimes times = fluxloop::sweep(
      *world_, *study_, [&] { return make_solver(*study_); }, sink, staged(dataset_name));
  summary()["cases"] = study_->design().size();
  summary()["unknowns"] = std::lround(study_->survey().footprint.unknowns);
  summary()["seconds"]["sweep"] = times.wall;
  summary()["seconds"]["solver_per_case"] =
      times.solving / static_cast<double>(study_->design().size());
}

}  // namespace fluxloop
