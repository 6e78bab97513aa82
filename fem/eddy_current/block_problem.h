#pragma once

#include "core/revised_problem.h"
#include "fem/eddy_current/problem.h"
#include "meshes/blocks.h"

namespace fluxloop::eddy_current {

/// A built-in device, on a grid that is made for the study's skin depth.
class BlockProblem final : public EddyCurrentProblem, public RevisedProblem {
 public:
  BlockProblem(Settings settings, BlockLayout layout, double refinement)
      : EddyCurrentProblem(std::move(settings)),
        geometry_(std::move(layout)),
        refinement_(refinement) {}

  [[nodiscard]] GridLines grid(double finest_scale) const;

  [[nodiscard]] double depth() const override { return geometry_.layout().depth(); }
  [[nodiscard]] double resolved_scale(double finest_scale) const override;
  [[nodiscard]] double face_field_near(const Point& point, double resolved_scale) const override;
  [[nodiscard]] const BlockGeometry& geometry() const override { return geometry_; }
  [[nodiscard]] double skin_current(const Point& point, double angular_frequency) const override;
  [[nodiscard]] Footprint footprint(double finest_scale) const override;
  [[nodiscard]] GridLines drawing_lines(double finest_scale) const override;
  [[nodiscard]] std::vector<std::string> former_defaults() const override {
    return {"mesh.air_length", "mesh.air_width", "mesh.air_height"};
  }

 private:
  BlockGeometry geometry_;
  double refinement_;
};

}  // namespace fluxloop::eddy_current
