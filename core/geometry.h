#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/random.h"
#include "core/space.h"

namespace fluxloop {

/// How the field meets the plane through the origin that is normal to an axis.
enum class Mirror {
  none,
  flux_parallel,  ///< n x A = 0, so B has no normal component.
  flux_normal,    ///< B has no tangential component.
};

using Mirrors = std::array<Mirror, 3>;

/// Whether a component of B changes its sign across the mirror that is normal to an axis.
[[nodiscard]] inline bool flux_is_odd(Mirror mirror, std::size_t axis, std::size_t component) {
  return (component == axis) == (mirror == Mirror::flux_parallel);
}

/// A point brought to the positive side of every mirror, and the signs that bring fields back.
/// A sign is zero on a mirror across which its component is odd.
struct Folded {
  Point point{};
  Vector3 flux_signs{1, 1, 1};     ///< For B.
  Vector3 current_signs{1, 1, 1};  ///< For A and J.
  double potential_sign = 1;       ///< For the electric potential.
};

[[nodiscard]] Folded fold(const Point& point, const Mirrors& mirrors);

/// The shape of a whole device, as far as sampling, learning and drawing need it.
class Geometry {
 public:
  virtual ~Geometry() = default;

  /// 2 for a cross-section, whose points have z = 0 and whose currents run along z.
  [[nodiscard]] virtual std::size_t dimension() const { return 3; }
  /// Where the fields are defined.
  [[nodiscard]] virtual Box domain() const = 0;
  /// The device and the air around it in which the fields are of interest.
  [[nodiscard]] virtual Box surroundings() const = 0;
  [[nodiscard]] virtual Mirrors mirrors() const = 0;

  /// The regions' names. The first is the air.
  [[nodiscard]] virtual std::vector<std::string> regions() const = 0;
  /// The region at a point. On an interface it is a material rather than the air.
  [[nodiscard]] virtual int region_at(const Point& point) const = 0;

  /// Of a region of the whole device, in m^3; in a cross-section, for each metre.
  [[nodiscard]] virtual double volume(int /*region*/) const { return NAN; }
  /// A random point within the material or, half of the time, about `spread` from an interface.
  [[nodiscard]] virtual Point draw_near_material(Random& random, double spread) const = 0;
  /// Why the fields cannot be given at a point of the domain, if they cannot.
  [[nodiscard]] virtual std::optional<std::string> objection(const Point& /*point*/) const {
    return std::nullopt;
  }
  /// Whether snapshots are taken at such a point, so that surrogates can learn its field.
  [[nodiscard]] virtual bool is_sampled(const Point& /*point*/) const { return true; }

  /// Appends smooth functions of a point, of order one, in which the fields are easy to learn.
  /// `length` is the distance over which they change at an interface.
  virtual void add_features(const Point& folded, double length,
                            std::vector<float>& features) const = 0;
  /// To the nearest edge of a material at which fields are sampled. There they are hardest to
  /// learn.
  [[nodiscard]] virtual double edge_distance(const Point& /*point*/) const { return INFINITY; }
  /// Roughly how the fields weaken with the distance from the device.
  [[nodiscard]] virtual double falloff(const Point& /*point*/) const { return 1; }
};

/// Why no field can be given at a point, in words that follow its name; nothing if one can.
[[nodiscard]] std::optional<std::string> why_unusable(const Geometry& geometry, const Point& point);

}  // namespace fluxloop
