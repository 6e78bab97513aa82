#include <algorithm>

#include "app/commands.h"
#include "core/error.h"
#include "core/study.h"
#include "core/text.h"
#include "parameter_sweeps/hold_out.h"
#include "parameter_sweeps/record.h"

namespace fluxloop {

void check_command(const World& world, const Arguments& arguments) {
  world.on_first_rank([&] {
    const Study study(arguments.study, arguments.overrides);
    const Survey& survey = study.survey();
    const Recorder recorder(study);
    const std::vector<bool> held_out = hold_out(study);
    // The findings are comments, so that the output is itself a study.
    fmt::print("{}\n# The study is valid.\n", study.resolved());
    fmt::print("# cases: {}, in {} groups that share work; {} held out for testing\n",
               study.design().size(), survey.groups.size(),
               std::count(held_out.begin(), held_out.end(), true));
    if (const auto objection = study.objection_to_training())
      fmt::print("# warning: run and train will refuse it. {}\n", *objection);
    if (const Waveform* waveform = study.base().problem->waveform()) {
      fmt::print(
          "# waveform: {} samples from {:g} to {:g} s, with a peak of {:g} before its factor and "
          "scale\n",
          waveform->times.size(), waveform->times.front(), waveform->times.back(),
          waveform->peak(waveform->times.back()));
    }
    fmt::print("# mesh: up to {:.0f} unknowns, for a finest scale of {:.3g} mm\n",
               survey.footprint.unknowns, 1e3 * survey.finest_scale);
    fmt::print("# samples: {} points at up to {} times, in {}\n", study.dataset().points,
               survey.frames, describe(survey.box));
    fmt::print("# memory: about {:.0f} MB for each rank that solves, and more on rank 0 to train\n",
               (survey.footprint.bytes + 3 * recorder.record_bytes()) / 1e6);
    fmt::print("# disk: about {:.1f} MB for the dataset, and {:.1f} MB while it is assembled\n",
               recorder.dataset_bytes() / 1e6, recorder.peak_disk_bytes() / 1e6);
  });
}

}  // namespace fluxloop
