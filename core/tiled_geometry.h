#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "core/geometry.h"

namespace fluxloop {

/// Some points on the positive side of every mirror, with a row for each axis, so that a loop over
/// them fills vector registers.
class FoldedTile {
 public:
  static constexpr std::size_t capacity = 48;

  /// Of `point_at(0)` to `point_at(count - 1)`, which are no more than `capacity`.
  template <typename PointAt>
  FoldedTile(const Mirrors& mirrors, std::size_t count, PointAt&& point_at) : size_(count) {
    for (std::size_t i = 0; i < count; ++i) {
      const Point& point = point_at(i);
      for (std::size_t axis = 0; axis < 3; ++axis)
        rows_[axis][i] = mirrors[axis] == Mirror::none ? point[axis] : std::abs(point[axis]);
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const double* along(std::size_t axis) const { return rows_[axis].data(); }
  [[nodiscard]] Point operator[](std::size_t i) const {
    return {rows_[0][i], rows_[1][i], rows_[2][i]};
  }

 private:
  std::size_t size_;
  std::array<std::array<double, capacity>, 3> rows_;
};

/// A geometry that works out what a network needs for a tile of points at once. A single point is
/// a tile of one.
class TiledGeometry : public Geometry {
 public:
  [[nodiscard]] virtual std::size_t feature_count() const = 0;
  /// Those of `add_features`, as [feature][point].
  virtual void write_features(const FoldedTile& tile, double length, float* features) const = 0;
  /// That of `edge_distance`, for each point.
  virtual void write_edge_distances(const FoldedTile& tile, double* distances) const = 0;

  void add_features(const Point& folded, double length, std::vector<float>& features) const final {
    const std::size_t first = features.size();
    features.resize(first + feature_count());
    write_features(tile_of(folded), length, &features[first]);
  }

  [[nodiscard]] double edge_distance(const Point& point) const final {
    double distance = 0;
    write_edge_distances(tile_of(point), &distance);
    return distance;
  }

 private:
  [[nodiscard]] FoldedTile tile_of(const Point& point) const {
    return {mirrors(), 1, [&](std::size_t /*index*/) { return point; }};
  }
};

}  // namespace fluxloop
