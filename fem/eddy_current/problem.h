#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/krylov.h"
#include "core/nodal_space.h"
#include "core/problem.h"

namespace fluxloop::eddy_current {

/// What every device has, whatever its mesh.
struct Settings {
  int order = 5;
  std::vector<double> conductivities;  ///< By region, in S/m.
  /// What one ampere is to each terminal and coil; or the applied field's components, in T.
  std::vector<double> sources{1};
  bool applies_field = false;
  std::shared_ptr<const Waveform> waveform;  ///< Null in a harmonic problem.
  double amplitude = 1;                      ///< Multiplies the waveform, or the cosine.
  double rise_time = 0;  ///< The shortest time over which the mesh must follow the source.
  std::vector<double> times;
  std::vector<double> frequencies;
  std::string linear_solver = "fast";
  double tolerance = 5e-4;
  bool check = false;
  std::vector<std::string> warnings;
};

/// The values over the one of largest magnitude, rounded so that ratios which are equal on paper
/// are equal.
[[nodiscard]] std::vector<double> ratios_of(std::span<const double> values);

/// Eddy currents in non-magnetic conductors, under sources that all follow one signal.
class EddyCurrentProblem : public Problem {
 public:
  explicit EddyCurrentProblem(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// The conductivities are the largest of them times `ratios`.
  [[nodiscard]] double largest_conductivity() const;
  [[nodiscard]] std::vector<double> ratios() const { return ratios_of(settings_.conductivities); }
  /// The sources are their `strength` times their `direction`.
  [[nodiscard]] double strength() const;
  [[nodiscard]] std::vector<double> direction() const;
  /// The signal in a frame, before its amplitude.
  [[nodiscard]] double input(std::size_t frame) const;
  /// It lasts as long as this problem.
  [[nodiscard]] Forcing forcing() const;
  /// Turns the fields of a meshed part that holds the whole device's energy into the device's.
  [[nodiscard]] double field_factor() const;
  /// Throws InputError unless a current drives the device, as stepping needs.
  void require_current() const;

  /// The length along z that the totals of a cross-section are divided by, in m; otherwise 1.
  [[nodiscard]] virtual double depth() const { return 1; }
  /// The skin depth that the mesh resolves in a study whose finest scale is the one given.
  [[nodiscard]] virtual double resolved_scale(double finest_scale) const = 0;
  /// In and at the conductors a mesh that is too coarse errs by a share of the field at their
  /// faces, however weak the point's own. This is a few times that field for 1 A, or zero away from
  /// them.
  [[nodiscard]] virtual double face_field_near(const Point& /*point*/,
                                               double /*resolved_scale*/) const {
    return 0;
  }
  [[nodiscard]] virtual int region_of(const NodalSpace& space, std::size_t cell) const {
    return geometry().region_at(space.centre_of(cell));
  }
  /// The columns of the totals that follow the terminal's four.
  [[nodiscard]] virtual std::vector<std::vector<double>> further_totals(
      const Solution& /*solution*/) const {
    return {};
  }

  [[nodiscard]] std::span<const double> times() const override { return settings_.times; }
  [[nodiscard]] std::span<const double> frequencies() const override {
    return settings_.frequencies;
  }
  [[nodiscard]] const Waveform* waveform() const override { return settings_.waveform.get(); }
  [[nodiscard]] double amplitude() const override { return settings_.amplitude; }
  [[nodiscard]] std::vector<Quantity> further_quantities() const override;
  [[nodiscard]] Totals totals() const override;
  [[nodiscard]] Table probe_table(const Probes& probes,
                                  std::span<const double> flux) const override;
  [[nodiscard]] std::vector<double> conductivities() const override {
    return settings_.conductivities;
  }
  [[nodiscard]] double finest_scale() const override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return settings_.warnings; }
  [[nodiscard]] std::vector<double> work_key() const override;
  [[nodiscard]] std::vector<double> source_signals(
      std::span<const double> time_constants) const override;

 private:
  Settings settings_;
};

}  // namespace fluxloop::eddy_current
