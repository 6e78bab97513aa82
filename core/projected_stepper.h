#pragma once

#include <limits>
#include <string>

#include "core/anchors.h"
#include "core/projected_state.h"

namespace fluxloop {

/// All that it takes to step a device, with no mesh.
struct SteppingData {
  /// A probe, or a cloud of them. Its fields are norms over its points, for 1 A.
  struct Result {
    double face_field = 0;  ///< What the mesh's error is a share of.
    double null_field = 0;  ///< If the field of a direct current has a null there, that around it.
  };

  /// As a list of numbers, and back. `unpack` throws InputError.
  [[nodiscard]] std::vector<double> pack() const;
  [[nodiscard]] static SteppingData unpack(std::span<const double> numbers);

  ProjectedEquations equations;
  /// The inner basis, against which the error is estimated. The solver has none.
  Eigen::MatrixXd inner_fields;
  Eigen::MatrixXd inner_potentials;
  Anchors anchors;
  Eigen::MatrixXd probes;  ///< B of each mode, as [probe and component][mode].
  std::vector<double> conductivities;
  std::vector<Result> results;  ///< They share the rows of `probes` equally.
  double resolved_scale = 0;    ///< The skin depth that the mesh was made for, in m.
};

/// The logarithms of the conductivities' ratios. A common factor only stretches time.
[[nodiscard]] Anchors::Key ratio_key(std::span<const double> conductivities);

/// Steps projected equations, and estimates the error as it goes. Steps allocate nothing unless the
/// conductivities have changed.
class ProjectedStepper final : public Stepper {
 public:
  /// Why a step was not taken.
  enum class Fault { none, basis, mesh };

  /// `step` throws Unresolved or RunError instead of taking a step beyond the tolerance.
  explicit ProjectedStepper(SteppingData data,
                            double tolerance = std::numeric_limits<double>::infinity());

  /// Takes the step if its error is within the tolerance, and otherwise changes nothing.
  [[nodiscard]] Fault try_step(double duration, const Drive& drive);
  /// About the step that was tried last.
  [[nodiscard]] std::string explain(Fault fault) const;
  /// Goes on from where another has got to, whose field has these coordinates here.
  void resume(const ProjectedStepper& other, const Eigen::VectorXd& coordinates);
  [[nodiscard]] Eigen::VectorXd coordinates() const { return whole_.coordinates(); }

  void set_conductivities(std::span<const double> conductivities) override;
  [[nodiscard]] const std::vector<double>& conductivities() const override {
    return data_.conductivities;
  }
  void expect_current(double amperes) override;
  void step(double duration, const Drive& drive) override;
  void conclude() override;
  [[nodiscard]] Terminal terminal() const override { return terminal_; }
  [[nodiscard]] std::span<const double> flux_density() const override {
    return {whole_.flux().data(), static_cast<std::size_t>(whole_.flux().size())};
  }
  [[nodiscard]] std::vector<double> powers() const override { return whole_.powers(); }
  [[nodiscard]] double error_estimate() const override { return history_.estimate; }
  [[nodiscard]] std::vector<double> save() const override;
  /// A state from before the basis grew is taken too.
  void restore(std::span<const double> state) override;

 private:
  /// What the error estimate remembers.
  struct History {
    double time = 0;
    double start = 0;  ///< When the current first was not zero.
    double estimate = 0;
    double expected_current = 0;
    double peak_current = 0;
    double peak_voltage = 0;
    double voltage_error = 0;
    double voltage_gap = 0;
    double current_lag = 0;  ///< Behind a quick low-passed copy, which measures its rate.
    double fastest_rate = 0;
    double capacitor_energy = 0;      ///< The most that a drive has held.
    double gap_integral = 0;          ///< Of the voltage gap's magnitude, under such a drive.
    std::vector<double> peak_fluxes;  ///< Of each result, as are the next.
    std::vector<double> flux_errors;
  };
  template <typename Self, typename Visit>
  static void visit_numbers(Self& self, Visit&& visit);

  void place(double current, const Eigen::VectorXd& coordinates);
  /// One result's part of B at the probes.
  [[nodiscard]] auto part_of(const Eigen::VectorXd& flux, std::size_t result) const;
  /// Of the current that the mesh was made for.
  [[nodiscard]] double rise_time() const;
  /// Makes the tried history that after a step which has been worked out.
  void watch(const ProjectedState::Course& course, double voltage);
  /// Sets its estimate, for a current that will reach `outlook`.
  [[nodiscard]] Fault judge(double outlook);

  SteppingData data_;
  double tolerance_;
  ProjectedState whole_;
  std::optional<ProjectedState> inner_;
  bool covered_ = true;
  Terminal terminal_;
  History history_;
  History tried_;
};

}  // namespace fluxloop
