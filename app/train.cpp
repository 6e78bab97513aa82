#include "app/training.h"
#include "core/error.h"

namespace fluxloop {

void train_command(const World& world, const Arguments& arguments) {
  Job job(world, arguments);
  world.on_first_rank([&] {
    Dataset dataset(arguments.dataset);
    job.replace_study(dataset.study_for(job.study()));
    dataset.require_whole(job.study());
    job.open_output({});
    job.summary()["cases"] = dataset.stream_order().size();
    tell(
        fmt::format("the {} cases, their probes and the held-out ones are the dataset's; the "
                    "surrogates are the study's",
                    dataset.stream_order().size()));
    Training training(job, dataset.held_out());
    Progress progress("reading and training");
    double done = 0;
    for (const std::size_t index : dataset.stream_order()) {
      training.consume(index, dataset.snapshots(index));
      progress.update(++done / static_cast<double>(dataset.stream_order().size()));
    }
    training.finish(dataset);
    job.finish();
    training.require_success();
  });
}

}  // namespace fluxloop
