#pragma once

#include "core/distributed.h"
#include "fem/eddy_current/problem.h"
#include "meshes/device_geometry.h"
#include "meshes/mesh_space.h"

namespace fluxloop::eddy_current {

/// A user's mesh, with the elements on it. Cases share both.
struct MeshedShape {
  std::shared_ptr<const DeviceGeometry> geometry;
  std::shared_ptr<const MeshSpace> space;
};

/// The directions in which a uniform field has the symmetry of the mirrors.
[[nodiscard]] std::vector<std::size_t> field_axes(const Mirrors& mirrors);

/// A device from a Gmsh file. Its sources are its terminals and then its coils; or, if it has
/// neither, the components of an applied field along its `field_axes`.
class MeshedProblem final : public EddyCurrentProblem, public DistributedProblem {
 public:
  MeshedProblem(Settings settings, MeshedShape shape)
      : EddyCurrentProblem(std::move(settings)), shape_(std::move(shape)) {}

  [[nodiscard]] const MeshedShape& shape() const { return shape_; }
  [[nodiscard]] double skin_depth(std::size_t region) const;
  /// Whether the field is solved by multigrid rather than by a factorisation.
  [[nodiscard]] bool iterates() const;
  /// Of multigrid, for fields or for a basis to be projected on; zero for a factorisation.
  [[nodiscard]] double linear_tolerance(bool for_projection) const;

  [[nodiscard]] double resolved_scale(double finest_scale) const override;
  [[nodiscard]] std::vector<std::vector<double>> further_totals(
      const Solution& solution) const override;
  [[nodiscard]] const DeviceGeometry& geometry() const override { return *shape_.geometry; }
  [[nodiscard]] int region_of(const NodalSpace& /*space*/, std::size_t cell) const override {
    return geometry().device().conducts(cell) ? geometry().device().bodies[cell] : 0;
  }
  [[nodiscard]] Totals totals() const override;
  [[nodiscard]] double finest_scale() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] Footprint footprint(double finest_scale) const override;
  [[nodiscard]] double shared_bytes() const override;
  [[nodiscard]] GridLines drawing_lines(double finest_scale) const override;

 private:
  /// The least skin depth that a conductor's cells resolve.
  [[nodiscard]] double resolved_in(std::size_t region) const;

  MeshedShape shape_;
};

}  // namespace fluxloop::eddy_current
