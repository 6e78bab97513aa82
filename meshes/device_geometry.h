#pragma once

#include "meshes/circuits.h"
#include "meshes/skins.h"

namespace fluxloop {

/// A meshed device as a whole. Its regions are the air and the conductors; coils count as air.
class DeviceGeometry final : public Geometry {
 public:
  /// Throws InputError for a device that cannot be solved as it is meant.
  DeviceGeometry(const Mesh& mesh, DevicePlan plan);

  [[nodiscard]] const DeviceMesh& device() const { return device_; }
  [[nodiscard]] const Circuits& circuits() const { return circuits_; }
  /// Around all the conductors and coils.
  [[nodiscard]] const Box& extent() const { return extent_; }
  /// The mean depth of the cells under a conductor's surface.
  [[nodiscard]] double cell_depth(std::size_t region) const { return skins_.cell_depth(region); }

  /// What is doubtful about the mesh, whatever the case.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] Box domain() const override { return unfold(device_.volumes->bounds(), mirrors()); }
  [[nodiscard]] Box surroundings() const override;
  [[nodiscard]] Mirrors mirrors() const override { return device_.mirrors; }
  [[nodiscard]] std::vector<std::string> regions() const override;
  [[nodiscard]] int region_at(const Point& point) const override;
  [[nodiscard]] double volume(int region) const override;
  [[nodiscard]] Point draw_near_material(Random& random, double spread) const override;
  [[nodiscard]] std::optional<std::string> objection(const Point& point) const override;
  [[nodiscard]] bool is_sampled(const Point& point) const override { return !objection(point); }
  void add_features(const Point& folded, double length,
                    std::vector<float>& features) const override;

 private:
  void look_for_doubts();

  DeviceMesh device_;
  Circuits circuits_;
  Box extent_;
  Skins skins_;
  std::vector<std::string> warnings_;
  std::vector<std::size_t> filled_;  ///< The cells that are not air.
};

}  // namespace fluxloop
