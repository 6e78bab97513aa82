#include "app/training.h"
#include "core/error.h"

namespace fluxloop {
namespace {

/// It changes whenever the file does.
std::string origin_of(const std::filesystem::path& dataset) {
  return fmt::format("{} bytes, written at {}", std::filesystem::file_size(dataset),
                     std::filesystem::last_write_time(dataset).time_since_epoch().count());
}

void stream(const Dataset& dataset, Training& training) {
  const Termination::Reprieve reprieve;
  const auto left = std::span(dataset.stream_order()).subspan(training.place());
  Progress progress("reading and training");
  double done = 0;
  for (const std::size_t index : left) {
    training.consume(index, dataset.snapshots(index));
    progress.update(++done / static_cast<double>(left.size()));
  }
}

}  // namespace

void train_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  if (world.rank() > 0) job.heed_sigterm(true);
  world.on_first_rank([&] {
    Dataset dataset(arguments.dataset);
    job.adopt_former_defaults(dataset.stored_study(), arguments.dataset);
    job.replace_study(dataset.study_for(job.study()));
    dataset.require_whole(job.study());
    job.open_output({});
    const Curriculum curriculum{dataset.stream_order(), dataset.held_out(),
                                origin_of(arguments.dataset)};
    Training training(job, curriculum);
    job.announce({.fingerprint = dataset.fingerprint(),
                  .models = planned_models(job.study(), curriculum, dataset.fingerprint())});
    job.heed_sigterm(true);
    job.summary()["cases"] = dataset.stream_order().size();
    tell(
        fmt::format("the {} cases, their probes and the held-out ones are the dataset's; the "
                    "surrogates are the study's",
                    dataset.stream_order().size()));
    stream(dataset, training);
    training.finish(dataset);
    job.finish();
    training.conclude();
  });
}

}  // namespace fluxloop
