#include "surrogate/signature/dipole_grid.h"

#include <cmath>

namespace fluxloop::signature {

std::vector<Point> dipole_grid(const Box& box, std::size_t along, std::size_t across) {
  const auto axes = box.axes_by_size();
  const auto share = [&](std::size_t i) {
    return across > 1 ? static_cast<double>(i) / static_cast<double>(across - 1) : 0.5;
  };
  std::vector<Point> dipoles;
  for (std::size_t i = 0; i < along; ++i) {
    for (std::size_t j = 0; j < across * across; ++j) {
      Vector3 fraction{};
      fraction[axes[2]] = (static_cast<double>(i) + 0.5) / static_cast<double>(along);
      fraction[axes[1]] = share(j / across);
      fraction[axes[0]] = share(j % across);
      dipoles.push_back(box.at(fraction));
    }
  }
  return dipoles;
}

Matrix dipole_fields(std::span<const Point> dipoles, std::span<const Point> points) {
  Matrix fields(3 * points.size(), 3 * dipoles.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    for (std::size_t dipole = 0; dipole < dipoles.size(); ++dipole) {
      const Vector3 r = points[point] - dipoles[dipole];
      const double inverse_square = 1 / dot(r, r);
      const double inverse_cube = inverse_square * std::sqrt(inverse_square);
      for (std::size_t i = 0; i < 3; ++i) {
        for (std::size_t j = 0; j < 3; ++j) {
          fields(3 * point + i, j * dipoles.size() + dipole) =
              (3 * r[i] * r[j] * inverse_square - (i == j ? 1 : 0)) * inverse_cube;
        }
      }
    }
  }
  return fields;
}

Observations::Observations(std::span<const Point> dipoles, const Measurement& measured)
    : fields(dipole_fields(dipoles, measured.points)) {
  for (std::size_t i = 0; i < measured.flux.size(); ++i) {
    if (std::isnan(measured.flux[i])) continue;
    if (i != places.size()) std::ranges::copy(fields.row(i), fields.row(places.size()).begin());
    places.push_back(i);
    values.push_back(measured.flux[i]);
  }
  fields.rows = places.size();
  fields.values.resize(fields.rows * fields.columns);
}

void write_points(const hdf5::Object& group, const std::string& path,
                  std::span<const Point> points) {
  std::vector<double> coordinates;
  for (const Point& point : points)
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  group.write(path, coordinates, {points.size(), 3});
}

std::vector<Point> read_points(const hdf5::Object& group, const std::string& path) {
  const Matrix coordinates(group, path);
  if (coordinates.columns != 3) group.fail();
  std::vector<Point> points;
  for (std::size_t i = 0; i < coordinates.rows; ++i)
    points.push_back({coordinates(i, 0), coordinates(i, 1), coordinates(i, 2)});
  return points;
}

}  // namespace fluxloop::signature
