#pragma once

#include <memory>
#include <utility>

#include "meshes/mirrors.h"
#include "meshes/volume_mesh.h"

namespace fluxloop {

/// What a study makes of a mesh's named groups. Volumes that it does not list are air.
struct DevicePlan {
  struct Coil {
    std::string name;
    Vector3 axis{};               ///< A unit vector, about which the current turns to the right.
    std::optional<Point> centre;  ///< In its hole, in m; by default the middle of its box.

    bool operator==(const Coil&) const = default;
  };
  struct Plane {
    std::string name;
    Mirror kind = Mirror::none;

    bool operator==(const Plane&) const = default;
  };

  bool operator==(const DevicePlan&) const = default;

  double unit = 1;  ///< Of the mesh, in m.
  std::vector<std::string> conductors;
  std::vector<Coil> coils;
  std::vector<Plane> symmetry;
  std::vector<std::string> terminals;
  std::vector<std::string> sections;
};

/// A mesh of conductors, coils and air, in m and on the positive side of its mirrors, with its
/// faces told apart.
///
/// The space beyond it is free, unless a conductor reaches the outer boundary. Then that is a wall
/// with n x A = 0, which carries the current back. Nodal elements get a wall right only on a box.
struct DeviceMesh {
  /// A face on a mirror or a wall, which is `flux_parallel`; or else one towards free space.
  struct Outer {
    Side side;
    Mirror kind = Mirror::none;
    std::size_t axis = 0;
  };
  /// A point of a rule for the integral over a surface.
  struct Patch {
    Point point{};
    Vector3 area{};
  };

  /// Throws InputError for a device that cannot be solved as it is meant.
  DeviceMesh(Mesh mesh, DevicePlan given);

  [[nodiscard]] std::size_t body_count() const {
    return plan.conductors.size() + plan.coils.size();
  }
  [[nodiscard]] bool conducts(std::size_t cell) const {
    return bodies[cell] > 0 && std::cmp_less_equal(bodies[cell], plan.conductors.size());
  }
  [[nodiscard]] const std::string& name_of(std::size_t body) const;
  [[nodiscard]] std::vector<std::size_t> cells_of(std::size_t body) const;
  /// Around a body and those of its images that it touches.
  [[nodiscard]] Box whole_box(std::size_t body) const;
  [[nodiscard]] const DevicePlan::Coil& coil(std::size_t body) const {
    return plan.coils[body - 1 - plan.conductors.size()];
  }
  /// A point on the axis of a coil.
  [[nodiscard]] Point centre_of_coil(std::size_t body) const {
    return coil(body).centre.value_or(whole_box(body).centre());
  }
  /// How many images of a surface join it, and carry its current beside it, itself included.
  [[nodiscard]] double copies_side_by_side(std::span<const Side> sides) const;
  /// The mirrors that cut a body.
  [[nodiscard]] Mirrors cutting(std::size_t body) const { return touched_by(whole_box(body)); }
  /// The mirrors that a box touches.
  [[nodiscard]] Mirrors touched_by(const Box& box) const;
  /// The body at a point on the positive side, a conductor before all; nothing outside the mesh.
  [[nodiscard]] std::optional<int> body_at(const Point& point) const;

  std::string source;
  DevicePlan plan;
  Mirrors mirrors{};
  /// Negative along each axis on which the file's mesh was turned into its image. The coils of the
  /// plan are turned with it, and the sections lie where the file has them.
  Vector3 meshed_side{1, 1, 1};
  std::shared_ptr<const VolumeMesh> volumes;
  std::vector<int> bodies;  ///< By cell: 0 for air, then the conductors, then the coils.
  std::vector<Outer> boundary;
  std::string walled_by;                     ///< A conductor on the outer boundary, if any is.
  std::vector<std::vector<Side>> surfaces;   ///< Of each body, where it meets another or the air.
  std::vector<std::vector<Side>> terminals;  ///< The conductors' faces in each.
  std::vector<std::vector<Patch>> sections;  ///< Each with the images that continue it.
};

}  // namespace fluxloop
