#include "core/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "core/alignment.h"
#include "core/error.h"

namespace fluxloop {
namespace {

/// A component stands for the field if the others are below this share of it.
constexpr double negligible_share = 0.05;

double degrees(double angle) {
  return angle * 180 / std::numbers::pi;
}

void name_component(Observations& observations, const Prediction& prediction) {
  if (observations.rows.front().component != Component::unnamed) return;
  const Vector3 peaks = prediction.peaks();
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(peaks) - peaks.begin());
  if (std::hypot(peaks[(axis + 1) % 3], peaks[(axis + 2) % 3]) > negligible_share * peaks[axis]) {
    throw InputError(
        "{}: it does not say which component it holds, and the model has peaks of {:.3g}, {:.3g} "
        "and {:.3g} T in Bx, By and Bz there. Name one, or the magnitude, as with --set "
        "validation.component={}",
        observations.source, peaks[0], peaks[1], peaks[2], component_names[axis]);
  }
  for (Observation& row : observations.rows) row.component = static_cast<Component>(axis);
  observations.warnings.push_back(
      fmt::format("the table names no component, so it is compared with {}, the only one that the "
                  "model has there.",
                  component_names[axis]));
}

/// Whether the table has as many times as places.
bool is_trace(const Observations& observations) {
  std::set<double> times;
  for (const Observation& row : observations.rows) {
    times.insert(row.time);
    if (times.size() >= observations.sites.points.size()) return true;
  }
  return false;
}

std::vector<Agreement> make_groups(const Comparison& comparison) {
  const std::vector<Observation>& rows = comparison.measured.rows;
  std::vector<Agreement> groups;
  std::map<std::pair<std::size_t, double>, std::size_t> known;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Observation& row = rows[i];
    const auto component = static_cast<std::size_t>(row.component);
    std::pair<std::size_t, double> key{row.frequency, row.time};
    if (comparison.along_time) key = {row.site, 0};
    if (comparison.regime == Regime::steady) key = {component, 0};
    const auto [entry, is_new] = known.try_emplace(key, groups.size());
    if (is_new) {
      groups.push_back(
          {comparison.along_time                 ? comparison.measured.sites.names[row.site]
           : comparison.regime == Regime::steady ? std::string(component_names[component])
           : comparison.regime == Regime::harmonic
               ? fmt::format("{:g} Hz, {}", comparison.frequencies[row.frequency],
                             row.time == at_crest ? "amplitude"
                                                  : fmt::format("{:g} deg", degrees(row.time)))
               : fmt::format("{:g} s", row.time)});
    }
    groups[entry->second].rows.push_back(i);
  }
  return groups;
}

}  // namespace

Table Comparison::table() const {
  Table table{"comparison"};
  const auto add = [&](const char* name, const auto& number_of) {
    Column& column = table.columns.emplace_back(Column{name});
    column.numbers.reserve(model.size());
    for (const Observation& row : measured.rows) column.numbers.push_back(number_of(row));
  };
  table.columns.push_back({"probe"});
  for (const Observation& row : measured.rows)
    table.columns.back().texts.push_back(measured.sites.names[row.site]);
  for (std::size_t axis = 0; axis < 3 && !along_time; ++axis) {
    add(std::array{"x_m", "y_m", "z_m"}[axis],
        [&](const Observation& row) { return measured.sites.points[row.site][axis]; });
  }
  if (regime == Regime::transient) add("time_s", [](const Observation& row) { return row.time; });
  if (regime == Regime::harmonic) {
    add("frequency_Hz", [&](const Observation& row) { return frequencies[row.frequency]; });
    add("phase_deg",
        [](const Observation& row) { return row.time == at_crest ? NAN : degrees(row.time); });
  }
  table.columns.push_back({"component"});
  for (const Observation& row : measured.rows)
    table.columns.back().texts.emplace_back(
        component_names[static_cast<std::size_t>(row.component)]);
  add("measured_T", [](const Observation& row) { return row.value; });
  table.columns.push_back({"model_T", model});
  add("error_T",
      [&](const Observation& row) { return model[&row - measured.rows.data()] - row.value; });
  return table;
}

Comparison compare(Observations observations, const Prediction& prediction,
                   const ValidationSettings& settings) {
  const Problem& problem = prediction.problem();
  Comparison comparison{
      .regime = regime_of(problem),
      .frequencies = {problem.frequencies().begin(), problem.frequencies().end()}};
  const bool transient = comparison.regime == Regime::transient;
  name_component(observations, prediction);
  if (transient) {
    comparison.time_offset = align(observations, prediction, settings);
    comparison.along_time = is_trace(observations);
  }
  comparison.measured = std::move(observations);
  for (const Observation& row : comparison.measured.rows)
    comparison.model.push_back(scaled_model(row, 0, prediction, settings, transient));
  comparison.groups = make_groups(comparison);
  comparison.judge(settings);
  if (comparison.overall.correlation.value_or(0) < -0.9) {
    comparison.measured.warnings.emplace_back(
        "the measurement has the opposite sign. If the probe points the other way, change the "
        "sign of validation.columns.factor.");
  }
  return comparison;
}

}  // namespace fluxloop
