#pragma once

#include <functional>
#include <span>
#include <vector>

#include "meshes/mesh.h"

namespace fluxloop {

/// Which cells meet at each face of a mesh's volumes.
class Topology {
 public:
  struct Face {
    CornerKey key;
    std::size_t part = 0;
    std::size_t cell = 0;
    std::size_t side = 0;  ///< Among the cell's faces.
  };

  /// Throws InputError for cells that are inverted, flat or overlap. The mesh must outlive this.
  explicit Topology(const Mesh& mesh);

  /// The faces of volumes on which a surface's cell lies: two within the mesh, one on its boundary,
  /// and none if the volumes were not meshed to fit it.
  [[nodiscard]] std::span<const Face> under(const Part& surface, std::size_t cell) const;
  /// Visits each face once, as the one or two cells have it that meet there.
  void each_face(const std::function<void(std::span<const Face>)>& visit) const;
  /// For each node, whether it lies on a face that only one cell has.
  [[nodiscard]] std::vector<bool> boundary_nodes() const;

 private:
  [[nodiscard]] std::span<const Face> with_key(const CornerKey& key) const;

  const Mesh* mesh_;
  std::vector<Face> faces_;  ///< Sorted by key.
};

/// Six times the volume, negative if the corners turn the other way.
[[nodiscard]] inline double signed_volume(const Point& a, const Point& b, const Point& c,
                                          const Point& d) {
  return dot(cross(b - a, c - a), d - a);
}

}  // namespace fluxloop
