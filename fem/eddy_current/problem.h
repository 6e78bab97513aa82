#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/problem.h"
#include "meshes/blocks.h"

namespace fluxloop::eddy_current {

struct Settings {
  BlockLayout layout;
  double refinement = 1;
  int order = 5;
  std::vector<double> conductivities;  ///< By region, in S/m.
  std::shared_ptr<const Waveform> waveform;
  double amplitude = 1;  ///< The total current, in A, is this times the waveform.
  double rise_time = 0;  ///< The shortest time over which the mesh must follow the current.
  std::vector<double> times;
  std::string linear_solver = "fast";
  double tolerance = 5e-4;
};

/// The conductivities over the largest, rounded so that ratios which are equal on paper are equal.
[[nodiscard]] std::vector<double> ratios_of(std::span<const double> conductivities);

/// Transient eddy currents in non-magnetic conductors, driven by a total current.
class EddyCurrentProblem final : public Problem {
 public:
  explicit EddyCurrentProblem(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] GridLines grid(double finest_scale) const;
  /// The conductivities are the largest of them times `work_key`.
  [[nodiscard]] double largest_conductivity() const;
  /// The skin depth that the grid for `finest_scale` resolves, which thin parts may make smaller.
  [[nodiscard]] double resolved_scale(double finest_scale) const;
  /// In and at the conductors a mesh that is too coarse errs by a share of the field at their
  /// faces, however weak the point's own. This is a few times that field for 1 A, or zero away from
  /// them.
  [[nodiscard]] double face_field_near(const Point& point, double resolved_scale) const;
  /// Turns the fields of a meshed part that holds the whole device's energy into the device's.
  [[nodiscard]] double field_factor() const;

  [[nodiscard]] const BlockGeometry& geometry() const override { return geometry_; }
  [[nodiscard]] std::span<const double> times() const override { return settings_.times; }
  [[nodiscard]] const Waveform* waveform() const override { return settings_.waveform.get(); }
  [[nodiscard]] double amplitude() const override { return settings_.amplitude; }
  [[nodiscard]] std::vector<Quantity> further_quantities() const override;
  [[nodiscard]] Totals totals() const override;
  [[nodiscard]] Table probe_table(const Probes& probes,
                                  std::span<const double> flux) const override;
  [[nodiscard]] std::vector<double> conductivities() const override {
    return settings_.conductivities;
  }
  [[nodiscard]] double skin_current(const Point& point, double angular_frequency) const override;
  [[nodiscard]] double finest_scale() const override;
  [[nodiscard]] Footprint footprint(double finest_scale) const override;
  [[nodiscard]] GridLines drawing_lines(double finest_scale) const override;
  [[nodiscard]] std::vector<double> work_key() const override;
  [[nodiscard]] std::vector<double> source_signals(
      std::span<const double> time_constants) const override;

 private:
  Settings settings_;
  BlockGeometry geometry_;
};

}  // namespace fluxloop::eddy_current
