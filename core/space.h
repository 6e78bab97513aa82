#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

namespace fluxloop {

/// The permeability of free space, in H/m.
inline constexpr double mu0 = 4e-7 * std::numbers::pi;

using Point = std::array<double, 3>;
using Vector3 = std::array<double, 3>;

[[nodiscard]] inline Vector3 operator+(const Vector3& a, const Vector3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
[[nodiscard]] inline Vector3 operator-(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
[[nodiscard]] inline Vector3 operator*(double factor, const Vector3& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
[[nodiscard]] inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
[[nodiscard]] inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
[[nodiscard]] inline double norm(const Vector3& a) {
  return std::sqrt(dot(a, a));
}

/// A closed box with faces along the axes.
struct Box {
  Point low{};
  Point high{};

  bool operator==(const Box&) const = default;

  [[nodiscard]] double size(std::size_t axis) const { return high[axis] - low[axis]; }
  [[nodiscard]] double diagonal() const { return std::hypot(size(0), size(1), size(2)); }

  [[nodiscard]] Point centre() const { return 0.5 * (low + high); }

  /// The axes, from that of the shortest edge to that of the longest.
  [[nodiscard]] std::array<std::size_t, 3> axes_by_size() const {
    std::array<std::size_t, 3> axes{2, 1, 0};
    std::ranges::stable_sort(axes, {}, [this](std::size_t axis) { return size(axis); });
    return axes;
  }

  /// Zero for a point inside.
  [[nodiscard]] double distance(const Point& point) const {
    Vector3 beyond{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      beyond[axis] = std::max({low[axis] - point[axis], point[axis] - high[axis], 0.0});
    }
    return norm(beyond);
  }

  /// The point at the given fraction of each edge.
  [[nodiscard]] Point at(const Vector3& fraction) const {
    return {std::lerp(low[0], high[0], fraction[0]), std::lerp(low[1], high[1], fraction[1]),
            std::lerp(low[2], high[2], fraction[2])};
  }

  /// Includes points that miss a face by no more than rounding.
  [[nodiscard]] bool contains(const Point& point) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double slack = 1e-12 * size(axis);
      if (!(point[axis] >= low[axis] - slack && point[axis] <= high[axis] + slack)) return false;
    }
    return true;
  }

  [[nodiscard]] Box padded(double margin) const {
    return {{low[0] - margin, low[1] - margin, low[2] - margin},
            {high[0] + margin, high[1] + margin, high[2] + margin}};
  }

  /// The smallest box that holds both.
  [[nodiscard]] Box joined(Box other) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      other.low[axis] = std::min(other.low[axis], low[axis]);
      other.high[axis] = std::max(other.high[axis], high[axis]);
    }
    return other;
  }

  /// The part of this box that lies in `other`, which it must touch.
  [[nodiscard]] Box clipped(Box other) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      other.low[axis] = std::max(other.low[axis], low[axis]);
      other.high[axis] = std::min(other.high[axis], high[axis]);
    }
    return other;
  }
};

/// The smallest box that holds the points, of which there must be one at least.
[[nodiscard]] inline Box bounding_box(std::span<const Point> points) {
  Box box{points.front(), points.front()};
  for (const Point& point : points) box = box.joined({point, point});
  return box;
}

}  // namespace fluxloop
