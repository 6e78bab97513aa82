#include "app/report/training_report.h"

#include <algorithm>

#include "app/report/page.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_probes = 12;
constexpr std::size_t most_cases = 50;
constexpr std::size_t most_frames = 2000;

Json describe_model(const Study& study, const TestedModel& model) {
  const Assessment& result = model.assessment;
  const std::size_t stride = (result.times.size() - 1) / most_frames + 1;
  Json json{{"name", model.name},
            {"worst_case", study.describe_case(result.cases.front().index)},
            {"times", thinned(result.times, 1, stride)},
            {"probe_count", result.histories.size()},
            {"probes", Json::array()},
            {"section",
             {{"time", result.section_time},
              {"regions", result.section_regions},
              {"fem", thinned(result.section.fem)},
              {"model", thinned(result.section.model)}}}};
  for (const auto& errors :
       std::span(result.cases).first(std::min(most_cases, result.cases.size()))) {
    json["cases"].push_back({{"index", errors.index},
                             {"values", study.survey().values[errors.index]},
                             {"field_error", errors.field_error},
                             {"probe_error", errors.probe_error}});
  }
  for (std::size_t i = 0;
       i < std::min(result.times.size() > 1 ? most_probes : most_frames, result.histories.size());
       ++i) {
    json["probes"].push_back({{"name", result.probe_names[i]},
                              {"fem", thinned(result.histories[i].fem, 3, stride)},
                              {"model", thinned(result.histories[i].model, 3, stride)}});
  }
  return json;
}

}  // namespace

void write_training_report(const std::filesystem::path& path, const Study& study,
                           const Json& summary, const GridAxes& section,
                           std::span<const TestedModel> models) {
  Json data{{"source", study.source()}, {"study", study.resolved()},
            {"summary", summary},       {"tolerance", study.tolerance()},
            {"section", section},       {"parameters", Json::array()}};
  data["frequencies"] = thinned(study.base().problem->frequencies());
  for (const Parameter& parameter : study.design().parameters()) {
    data["parameters"].push_back({{"key", parameter.key}, {"unit", parameter.unit}});
  }
  for (const TestedModel& model : models) data["models"].push_back(describe_model(study, model));

  write_page(path, "training.js", data);
}

}  // namespace fluxloop
