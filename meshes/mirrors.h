#pragma once

#include "core/geometry.h"

namespace fluxloop {

/// How many copies of the meshed part make the whole.
[[nodiscard]] inline double count_images(const Mirrors& mirrors) {
  return std::exp2(3 - std::ranges::count(mirrors, Mirror::none));
}

/// Around a box on the positive side and its images.
[[nodiscard]] inline Box unfold(Box box, const Mirrors& mirrors) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (mirrors[axis] != Mirror::none) box.low[axis] = -box.high[axis];
  }
  return box;
}

/// Whether a uniform field has the symmetry of the mirror that is normal to an axis.
[[nodiscard]] inline bool allows_uniform(Mirror mirror, std::size_t axis, const Vector3& field) {
  for (std::size_t i = 0; mirror != Mirror::none && i < 3; ++i) {
    if (field[i] != 0 && flux_is_odd(mirror, axis, i)) return false;
  }
  return true;
}

}  // namespace fluxloop
