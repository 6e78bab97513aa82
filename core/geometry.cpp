#include "core/geometry.h"

#include "core/text.h"

namespace fluxloop {

Folded fold(const Point& point, const Mirrors& mirrors) {
  Folded folded{point};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (mirrors[axis] == Mirror::none || point[axis] > 0) continue;
    folded.point[axis] = std::abs(point[axis]);
    const double odd = point[axis] == 0 ? 0 : -1;
    for (std::size_t component = 0; component < 3; ++component) {
      (flux_is_odd(mirrors[axis], axis, component) ? folded.flux_signs
                                                   : folded.current_signs)[component] *= odd;
    }
    if (mirrors[axis] == Mirror::flux_parallel) folded.potential_sign *= odd;
  }
  return folded;
}

std::optional<std::string> why_unusable(const Geometry& geometry, const Point& point) {
  if (!geometry.domain().contains(point))
    return "lies outside the domain, " + describe(geometry.domain());
  return geometry.objection(point);
}

}  // namespace fluxloop
