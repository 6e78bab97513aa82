#include "app/report/report.h"

#include <algorithm>

#include "core/error.h"
#include "core/files.h"
#include "core/installation.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_probes = 12;
constexpr std::size_t most_cases = 50;
constexpr std::size_t most_frames = 2000;

/// Every `stride`-th row of `width` numbers, to the five digits that a picture needs.
Json thinned(std::span<const double> values, std::size_t width = 1, std::size_t stride = 1) {
  Json list = Json::array();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i / width % stride == 0)
      list.push_back(std::strtod(fmt::format("{:.5g}", values[i]).c_str(), nullptr));
  }
  return list;
}

Json describe_model(const Study& study, const TestedModel& model) {
  const Assessment& result = model.assessment;
  const std::size_t stride = (result.times.size() - 1) / most_frames + 1;
  Json json{{"name", model.name},
            {"curve",
             {{"steps", model.curve.steps},
              {"training", thinned(model.curve.training)},
              {"held_out", thinned(model.curve.held_out)}}},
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
  for (std::size_t i = 0; i < std::min(most_probes, result.histories.size()); ++i) {
    json["probes"].push_back({{"name", result.probe_names[i]},
                              {"fem", thinned(result.histories[i].fem, 3, stride)},
                              {"model", thinned(result.histories[i].model, 3, stride)}});
  }
  return json;
}

}  // namespace

void write_report(const std::filesystem::path& path, const Study& study, const Json& summary,
                  const GridAxes& section, std::span<const TestedModel> models) {
  Json data{{"source", study.source()}, {"study", study.resolved()},
            {"summary", summary},       {"tolerance", study.tolerance()},
            {"section", section},       {"parameters", Json::array()}};
  for (const Parameter& parameter : study.design().parameters()) {
    data["parameters"].push_back({{"key", parameter.key}, {"unit", parameter.unit}});
  }
  for (const TestedModel& model : models) data["models"].push_back(describe_model(study, model));

  // With no "<" left in it, the users' text cannot end the script that holds it.
  const std::string safe_data = join(split(to_text(data, -1), '<'), "\\u003c");
  InputFiles assets;
  const auto folder = share_folder() / "report";
  std::string page = assets.text(folder / "report.html");
  page.insert(
      page.rfind("</body>"),
      fmt::format("<script>{}</script>\n<script>const data = {};</script>\n<script>{}</script>\n",
                  assets.text(folder / "chart.js"), safe_data, assets.text(folder / "report.js")));
  write_file(path, page);
}

}  // namespace fluxloop
