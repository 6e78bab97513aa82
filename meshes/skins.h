#pragma once

#include <mutex>

#include "core/random.h"
#include "meshes/device_mesh.h"

namespace fluxloop {

/// The surfaces of a device's bodies, as flat triangles. Stored networks depend on the features'
/// exact values.
class Skins {
 public:
  explicit Skins(const DeviceMesh& device);

  [[nodiscard]] bool empty() const { return skins_.empty(); }
  /// The mean depth of the cells under a body's surface.
  [[nodiscard]] double cell_depth(std::size_t body) const { return depths_[body]; }
  /// A point on a surface. Each of its triangles is as likely as any other.
  [[nodiscard]] Point draw(Random& random) const;
  /// Three functions of the distance to each surface, in units of `length`, for a point in `body`.
  void add_features(const Point& point, std::size_t body, double length,
                    std::vector<float>& features) const;

 private:
  using Triangle = std::array<Point, 3>;
  /// The surfaces of some bodies.
  struct Skin {
    std::size_t first_body = 0;
    std::vector<Triangle> triangles;
  };

  std::vector<double> depths_;
  std::vector<Skin> skins_;
  mutable std::once_flag built_;
  mutable std::vector<BoxTree> trees_;  ///< One for each skin. Only a network needs them.
};

}  // namespace fluxloop
