// A loop of your own: the scale of the current at which each probe's field just reaches a limit.
#include <algorithm>

#include "core/registry.h"
#include "core/study.h"

namespace {

using namespace fluxloop;

class FieldLimit final : public Loop {
 public:
  explicit FieldLimit(Section& section) {
    section.add("limit", limit_,
                {.unit = "T", .above = 0, .required = true, .doc = "The most |B|."});
  }

  [[nodiscard]] LoopResult run(const Study& study, FieldModel& model) const override {
    const Case& job = study.base();
    const auto solution = model.solve(job);
    Table table{"loop", {{"probe", {}, job.probes->names}, {"scale"}}};
    for (const Point& point : job.probes->points) {
      const auto flux =
          solution->flux_density(sites_at({&point, 1}, 0, job.problem->times().size()));
      double peak = 0;
      for (std::size_t i = 0; i < flux.size(); i += 3)
        peak = std::max(peak, norm({flux[i], flux[i + 1], flux[i + 2]}));
      table.columns[1].numbers.push_back(job.number("excitation.scale") * limit_ / peak);
    }
    return {{table}};
  }

 private:
  double limit_ = 0;
};

const Registration registration("field_limit", LoopKind{[](Section& section) {
                                  return std::make_shared<FieldLimit>(section);
                                }});

}  // namespace
