#include "core/signature.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/flux_columns.h"
#include "core/probes.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::array<const char*, 3> axes{"x", "y", "z"};
constexpr std::size_t max_probes = 100'000;

}  // namespace

Table signature_table(std::span<const Point> points, std::span<const double> flux,
                      std::span<const double> deviations) {
  Table table{"signature"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Column& column = table.columns.emplace_back(Column{fmt::format("{}_m", axes[axis])});
    for (const Point& point : points) column.numbers.push_back(point[axis]);
  }
  const auto add = [&](std::span<const double> values, std::string_view suffix) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Column& column =
          table.columns.emplace_back(Column{fmt::format("B{}{}_nT", axes[axis], suffix)});
      for (std::size_t i = axis; i < values.size(); i += 3)
        column.numbers.push_back(1e9 * values[i]);
    }
  };
  add(flux, "");
  if (!deviations.empty()) add(deviations, "_std");
  return table;
}

Measurement Measurement::subset(std::span<const std::size_t> probes) const {
  Measurement part{source};
  for (const std::size_t probe : probes) {
    part.points.push_back(points[probe]);
    part.flux.insert(part.flux.end(), &flux[3 * probe], &flux[3 * probe] + 3);
  }
  return part;
}

std::vector<double> Measurement::component(std::size_t axis) const {
  std::vector<double> values;
  for (std::size_t i = axis; i < flux.size(); i += 3) {
    if (!std::isnan(flux[i])) values.push_back(flux[i]);
  }
  return values;
}

std::pair<Vector3, Vector3> Measurement::median_and_scatter() const {
  const auto median = [](std::vector<double>& values) {
    std::ranges::sort(values);
    return values.empty() ? 0 : values[values.size() / 2];
  };
  Vector3 middle{};
  Vector3 scatter{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<double> values = component(axis);
    middle[axis] = median(values);
    for (double& value : values) value = std::abs(value - middle[axis]);
    scatter[axis] = median(values);
  }
  return {middle, scatter};
}

std::size_t Measurement::count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(flux, [](double value) { return !std::isnan(value); }));
}

double Measurement::root_mean_square() const {
  double sum = 0;
  for (const double value : flux) sum += std::isnan(value) ? 0 : value * value;
  return std::sqrt(sum / static_cast<double>(count()));
}

double standoff(const Box& box, std::span<const Point> points) {
  double least = INFINITY;
  for (const Point& point : points) least = std::min(least, box.distance(point));
  return least;
}

double Measurement::error_of(std::span<const double> other) const {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < flux.size(); ++i) {
    if (std::isnan(flux[i])) continue;
    difference += (other[i] - flux[i]) * (other[i] - flux[i]);
    size += flux[i] * flux[i];
  }
  return std::sqrt(difference / size);
}

Measurement read_measurement(const std::string& source, std::string_view text) {
  TableReader table(source, text);
  const PositionColumns positions(table);
  const FluxColumns columns(table, "nT");
  Measurement measurement{source};
  while (table.next_row()) {
    const auto flux = columns.read(table);
    if (!flux) continue;
    if (measurement.points.size() == max_probes)
      table.fail(fmt::format("there are more probes than the limit of {}.", max_probes));
    measurement.points.push_back(positions.read(table));
    measurement.flux.insert(measurement.flux.end(), flux->begin(), flux->end());
  }
  return measurement;
}

}  // namespace fluxloop
