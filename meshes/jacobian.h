#pragma once

#include <span>

#include "core/space.h"

namespace fluxloop {

/// The derivatives of a cell's map along each reference direction, and the rows of their inverse.
struct Jacobian {
  /// `gradients` are those of the nodes' shape functions, as [direction][node].
  Jacobian(std::span<const Point> nodes, std::span<const double> gradients, bool surface = false) {
    std::array<Vector3, 3> tangents{};
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t node = 0; node < nodes.size(); ++node)
        tangents[i] = tangents[i] + gradients[i * nodes.size() + node] * nodes[node];
    }
    normal = cross(tangents[0], tangents[1]);
    if (surface) tangents[2] = (1 / norm(normal)) * normal;
    determinant = dot(normal, tangents[2]);
    for (std::size_t i = 0; i < 3; ++i)
      inverse[i] = (1 / determinant) * cross(tangents[(i + 1) % 3], tangents[(i + 2) % 3]);
  }

  Vector3 normal{};
  double determinant = 0;
  std::array<Vector3, 3> inverse{};
};

}  // namespace fluxloop
