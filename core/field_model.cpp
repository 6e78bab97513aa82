#include "core/field_model.h"

#include <cmath>

namespace fluxloop {

std::vector<Site> sites_at(std::span<const Point> points, std::size_t first_frame,
                           std::size_t frames) {
  std::vector<Site> sites;
  sites.reserve(points.size());
  for (const Point& point : points) sites.push_back({point, first_frame, frames});
  return sites;
}

std::vector<Point> points_of(std::span<const Site> sites) {
  std::vector<Point> points;
  points.reserve(sites.size());
  for (const Site& site : sites) points.push_back(site.point);
  return points;
}

std::size_t count_frames(std::span<const Site> sites) {
  std::size_t count = 0;
  for (const Site& site : sites) count += site.frames;
  return count;
}

std::vector<Point> grid_points(const std::array<std::vector<double>, 3>& axes) {
  std::vector<Point> points;
  for (const double x : axes[0]) {
    for (const double y : axes[1]) {
      for (const double z : axes[2]) points.push_back({x, y, z});
    }
  }
  return points;
}

double relative_error(std::span<const double> values, std::span<const double> reference) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    difference += (values[i] - reference[i]) * (values[i] - reference[i]);
    size += reference[i] * reference[i];
  }
  return difference == 0 ? 0 : std::sqrt(difference / size);
}

std::vector<double> pick_quantity(std::span<const double> rows,
                                  std::span<const Quantity> quantities, std::size_t index) {
  std::size_t first = 0;
  std::size_t width = 0;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    if (i == index) first = width;
    width += quantities[i].components;
  }
  std::vector<double> values;
  for (std::size_t at = first; at < rows.size(); at += width) {
    const auto row = rows.subspan(at, quantities[index].components);
    values.insert(values.end(), row.begin(), row.end());
  }
  return values;
}

}  // namespace fluxloop
