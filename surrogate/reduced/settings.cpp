#include "surrogate/reduced/settings.h"

#include <algorithm>

#include "core/error.h"
#include "core/registry.h"
#include "core/trainer.h"

namespace fluxloop::reduced {
namespace {

// These are fitted to measured runs of the examples; `benchmarks/run estimates` checks them.
/// The part of a footprint that a second solver in the same process does not need again.
constexpr double solver_library_bytes = 1.9e8;
/// A solver, the basis that it teaches, and that basis as it grows.
constexpr double footprints_to_project = 2.4;
constexpr double seconds_to_teach = 30;

std::any read(Section& section, const Study& /*study*/) {
  Settings settings;
  section.add("accuracy", settings.accuracy,
              {.minimum = 5e-4,
               .maximum = 1,
               .doc = "For `reduced`: a streamed case with a larger relative error, true or "
                      "estimated, enlarges the basis."});
  return settings;
}

std::optional<std::string> objection(const Study& study, const std::any& /*settings*/) {
  const std::vector<Setting> fixed =
      study.base().problem->similarity_parameters(study.base().settings);
  for (const Parameter& parameter : study.design().parameters()) {
    if (parameter.role != Role::geometry ||
        std::ranges::count(fixed, parameter.key, &Setting::key) == 0)
      continue;
    return fmt::format(
        "a reduced basis lives on one mesh, and cannot follow the sweep of {}. Keep that fixed",
        parameter.key);
  }
  return std::nullopt;
}

TrainingNeeds estimate(const Study& study, const std::any& /*settings*/) {
  const double own_bytes = std::max(0.0, study.survey().footprint.bytes - solver_library_bytes);
  return {.bytes = footprints_to_project * own_bytes, .seconds = seconds_to_teach};
}

const Registration registration("reduced", SurrogateMethod{read, objection});
const Registration estimator("reduced", TrainingEstimator{estimate});

}  // namespace
}  // namespace fluxloop::reduced
