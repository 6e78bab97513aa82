#include "app/job.h"

#include <algorithm>

#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"
#include "core/text.h"
#include "parameter_sweeps/record.h"
#include "parameter_sweeps/sweep.h"
#include "plugins/modules.h"

namespace fluxloop {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Job::Job(const World& world, const Arguments& arguments)
    : world_(&world), out_(arguments.out.empty() ? "out" : arguments.out) {
  world.together([&] { study_ = std::make_unique<Study>(arguments.study, arguments.overrides); });
  summary_ = {{"command", arguments.command}, {"version", version()}, {"ranks", world.size()}};
}

std::filesystem::path Job::staged(const std::string& name) const {
  return OutputFolder::staging(out_) / name;
}

void Job::open_output(std::span<const std::string> results) {
  for (const std::string& name : results) {
    std::error_code absent;
    if (study_->files().contents().contains(std::filesystem::canonical(out_ / name, absent))) {
      throw InputError(
          "{}: the study reads this file, and a result would replace it. Give another "
          "folder with --out.",
          (out_ / name).string());
    }
  }
  folder_ = std::make_unique<OutputFolder>(out_);
}

void Job::sweep(const std::function<void(std::size_t, const Snapshots&)>& sink) {
  world_->together([&] {
    require_memory(*study_);
    if (world_->rank() > 0) return;
    const double need = Recorder(*study_).peak_disk_bytes();
    const auto room = static_cast<double>(std::filesystem::space(out_).available);
    if (need > room) {
      throw InputError(
          "--out {}: the sweep needs {:.3g} GB there, and {:.3g} GB are free. Make room, "
          "or lower dataset.points.",
          out_.string(), need / 1e9, room / 1e9);
    }
  });
  const SweepTimes times = fluxloop::sweep(
      *world_, *study_, [&] { return make_solver(*study_); }, sink, staged(dataset_name));
  summary_["cases"] = study_->design().size();
  summary_["unknowns"] = std::lround(study_->survey().footprint.unknowns);
  summary_["seconds"]["sweep"] = times.wall;
  summary_["seconds"]["solver_per_case"] =
      times.solving / static_cast<double>(study_->design().size());
}

void Job::finish() {
  summary_["seconds"]["total"] = watch_.seconds();
  write_file(staged("study.resolved.yaml"), study_->resolved());
  write_file(staged("summary.json"), to_text(summary_, 2) + '\n');
  std::vector<std::string> names = folder_->commit();
  std::erase_if(names, [](const std::string& name) { return name.ends_with(".vtr"); });
  tell(fmt::format("wrote in {}: {}", out_.string(), join(names)));
}

}  // namespace fluxloop
