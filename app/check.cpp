#include <algorithm>
#include <cmath>

#include "app/commands.h"
#include "app/needs.h"
#include "app/training.h"
#include "core/error.h"
#include "core/study.h"
#include "core/text.h"
#include "parameter_sweeps/hold_out.h"
#include "parameter_sweeps/record.h"

namespace fluxloop {
namespace {

constexpr double seconds_worth_a_rank = 60;
constexpr double most_ranks = 128;
/// These allow for the error of the estimates.
constexpr double memory_margin = 1.5;
constexpr double time_margin = 3;
/// For the start, and for the notice that cluster/job.sbatch asks for.
constexpr double spare_minutes = 10;
/// A longer sweep is requeued.
constexpr double most_solving_minutes = 12 * 60;

/// Any task may be rank 0, so each asks for the trainer's memory.
std::string sbatch_options(const Study& study, const Needs& needs, bool trains) {
  const double team = study.design().ranks_per_case();
  const double teams = std::clamp(
      std::ceil(needs.solving_seconds / seconds_worth_a_rank / team), 1.0,
      std::min(std::ceil(most_ranks / team), static_cast<double>(study.design().size())));
  const double bytes = needs.solving_bytes - needs.shared_bytes * (1 - 1 / team) +
                       (trains ? needs.training_bytes : 0);
  const double serial = needs.serial_seconds + (trains ? needs.training_seconds : 0);
  const double minutes =
      std::min(time_margin * needs.solving_seconds / teams / 60, most_solving_minutes) +
      time_margin * serial / 60 + spare_minutes;
  return fmt::format("--ntasks={:.0f} --mem-per-cpu={:.0f}M --time={:.0f}", teams * team,
                     std::ceil(memory_margin * bytes / (1 << 20)), std::ceil(minutes));
}

}  // namespace

void check_command(const World& world, const Arguments& arguments) {
  world.on_first_rank([&] {
    const Study study(arguments.study, arguments.overrides);
    const Survey& survey = study.survey();
    const Recorder recorder(study);
    const std::vector<bool> held_out = hold_out(study);
    // The findings are comments, so that the output is itself a study.
    fmt::print("{}\n# The study is valid.\n", study.resolved());
    fmt::print("# cases: {}, in {} group{} of shared work; {} held out for testing\n",
               study.design().size(), survey.groups.size(), survey.groups.size() == 1 ? "" : "s",
               std::count(held_out.begin(), held_out.end(), true));
    if (const auto objection = objection_to_training(study, held_out))
      fmt::print("# {}run and train will refuse it. {}\n",
                 study.surrogates().empty() ? "" : "warning: ", *objection);
    for (const std::string& warning : study.base().problem->warnings())
      fmt::print("# warning: {}\n", warning);
    for (const std::string& warning : study.design().warnings())
      fmt::print("# warning: {}\n", warning);
    if (const Waveform* waveform = study.base().problem->waveform()) {
      // A steady start is two samples in the distant past.
      const Setting* start = study.base().find("time.start");
      const auto times =
          std::span(waveform->times).subspan(start != nullptr && start->text == "steady" ? 2 : 0);
      fmt::print(
          "# waveform: {} samples from {:g} to {:g} s, with a peak of {:g} before its factor and "
          "scale\n",
          times.size(), times.front(), times.back(), waveform->peak(times.back()));
    }
    fmt::print("# mesh: up to {:.0f} unknowns, for a finest scale of {:.3g} mm\n",
               survey.footprint.unknowns, 1e3 * survey.finest_scale);
    fmt::print("# samples: {} points at up to {} times, in {}\n", study.dataset().points,
               survey.frames, describe(survey.box));
    const Needs needs(study);
    fmt::print(
        "# memory: about {:.0f} MB for each rank that solves, and {:.0f} MB more on rank 0 to "
        "train\n",
        needs.solving_bytes / 1e6, needs.training_bytes / 1e6);
    if (needs.shared_bytes > 0) {
      fmt::print(
          "# ranks: those of one case share {:.0f} % of that memory; the first holds the rest\n",
          100 * needs.shared_bytes / needs.solving_bytes);
    } else if (study.design().ranks_per_case() > 1) {
      fmt::print("# warning: {}\n", idle_ranks_warning);
    }
    fmt::print("# disk: about {:.1f} MB for the dataset, and {:.1f} MB while it is assembled\n",
               recorder.dataset_bytes() / 1e6, 2 * recorder.dataset_bytes() / 1e6);
    fmt::print("# time: roughly {:.0f} s of one core to sweep, and {:.0f} s to train\n",
               std::ceil(needs.solving_seconds + needs.serial_seconds),
               std::ceil(needs.training_seconds));
    fmt::print("# sbatch for sweep: {}\n# sbatch for run: {}\n",
               sbatch_options(study, needs, false), sbatch_options(study, needs, true));
  });
}

}  // namespace fluxloop
