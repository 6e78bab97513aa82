#include "app/report/validation_report.h"

#include <map>
#include <numeric>
#include <set>

#include "app/report/page.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_charts = 24;
constexpr std::size_t most_groups = 200;
constexpr std::size_t most_bins = 600;

/// What the values are drawn along: time, the axis of a line of points, or the points' numbers.
struct Abscissa {
  std::string name = "point";
  std::string unit;
  std::size_t axis = 0;

  explicit Abscissa(const Comparison& comparison) {
    const std::vector<Point>& points = comparison.measured.sites.points;
    axis = bounding_box(points).axes_by_size().back();
    std::set<double> places;
    for (const Point& point : points) places.insert(point[axis]);
    if (comparison.along_time) {
      name = "time";
      unit = "s";
    } else if (places.size() == points.size()) {
      name = std::string(1, "xyz"[axis]);
      unit = "m";
    }
  }

  [[nodiscard]] double of(const Comparison& comparison, std::size_t index) const {
    const Observation& row = comparison.measured.rows[index];
    if (unit == "s") return row.time;
    return unit == "m" ? comparison.measured.sites.points[row.site][axis] : row.site + 1.0;
  }
};

/// Of a long trace, the rows with the lowest and the highest error in each bin, so that the picture
/// hides no disagreement.
std::vector<std::size_t> rows_to_draw(const Comparison& comparison, std::vector<std::size_t> rows) {
  if (rows.size() <= 2 * most_bins) return rows;
  std::vector<std::size_t> kept;
  for (std::size_t bin = 0; bin < most_bins; ++bin) {
    const std::size_t first = bin * rows.size() / most_bins;
    const auto part = std::span(rows).subspan(first, (bin + 1) * rows.size() / most_bins - first);
    const auto [low, high] = std::ranges::minmax_element(part, {}, [&](std::size_t i) {
      return comparison.model[i] - comparison.measured.rows[i].value;
    });
    kept.insert(kept.end(), {*std::min(low, high), *std::max(low, high)});
  }
  return kept;
}

Json describe(const Comparison& comparison, const Agreement& group, const Abscissa& abscissa) {
  std::map<Component, std::vector<std::size_t>> by_component;
  for (const std::size_t i : group.rows)
    by_component[comparison.measured.rows[i].component].push_back(i);
  Json curves = Json::array();
  for (auto& [component, rows] : by_component) {
    const auto place = [&](std::size_t i) { return abscissa.of(comparison, i); };
    if (!std::ranges::is_sorted(rows, {}, place)) std::ranges::stable_sort(rows, {}, place);
    std::vector<double> along;
    std::vector<double> measured;
    std::vector<double> model;
    std::vector<double> error;
    for (const std::size_t i : rows_to_draw(comparison, std::move(rows))) {
      along.push_back(place(i));
      measured.push_back(comparison.measured.rows[i].value);
      model.push_back(comparison.model[i]);
      error.push_back(model.back() - measured.back());
    }
    curves.push_back({{"name", component_names[static_cast<std::size_t>(component)]},
                      {"along", along},
                      {"measured", thinned(measured)},
                      {"model", thinned(model)},
                      {"error", thinned(error)}});
  }
  return {{"title", group.name}, {"curves", curves}};
}

}  // namespace

void write_validation_report(const std::filesystem::path& path, const Study& study,
                             const Json& summary, const Comparison& comparison) {
  const Abscissa abscissa(comparison);
  Json data{{"source", study.source()},
            {"study", study.resolved()},
            {"summary", summary},
            {"factor", study.validation().factor},
            {"passing_time", study.validation().passing_time},
            {"abscissa", {{"name", abscissa.name}, {"unit", abscissa.unit}}},
            {"group_count", comparison.groups.size()},
            {"charts", Json::array()}};
  // If there are too many groups to show, the worst come first.
  std::vector<std::size_t> order(comparison.groups.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > most_charts) {
    std::ranges::stable_sort(order, std::greater<>(),
                             [&](std::size_t i) { return comparison.groups[i].rms_error; });
  }
  data["summary"]["groups"] = Json::array();
  for (std::size_t i = 0; i < std::min(order.size(), most_groups); ++i) {
    data["summary"]["groups"].push_back(summary["groups"][order[i]]);
    if (i < most_charts)
      data["charts"].push_back(describe(comparison, comparison.groups[order[i]], abscissa));
  }
  write_page(path, "validation.js", data);
}

}  // namespace fluxloop
