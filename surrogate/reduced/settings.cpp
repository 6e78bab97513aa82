#include "surrogate/reduced/settings.h"

#include <algorithm>

#include "core/error.h"
#include "core/registry.h"
#include "core/study.h"

namespace fluxloop::reduced {
namespace {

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

const Registration registration("reduced", SurrogateMethod{read, objection});

}  // namespace
}  // namespace fluxloop::reduced
