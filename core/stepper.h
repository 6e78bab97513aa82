#pragma once

#include <span>
#include <vector>

#include "core/error.h"

namespace fluxloop {

/// What drives the device over a step. The stepper answers for the time error under either kind.
struct Drive {
  enum class Kind {
    current,  ///< It changes linearly, to `value` at the step's end.
    voltage,  ///< A source that has `value` at the step's start, in series with the parts below.
  };

  Kind kind = Kind::current;
  double value = 0;
  double resistance = 0;
  double inductance = 0;
  /// 1 / C if the source is a capacitor, whose voltage falls as the current flows. The circuit may
  /// then ring, and a step must last no more than a thirtieth of its period.
  double elastance = 0;

  [[nodiscard]] static Drive current(double amperes) { return {Kind::current, amperes}; }
  [[nodiscard]] static Drive voltage(double volts) { return {Kind::voltage, volts}; }
};

/// Of the whole device at the end of a step, in SI.
struct Terminal {
  double current = 0;
  double voltage = 0;
  double magnetic_energy = 0;
  double joule_power = 0;
  double mean_voltage = 0;  ///< Over the step.
  double mean_current = 0;  ///< Likewise.
};

/// The meshes are made for about this error, so a smaller one is no reason to give one up.
inline constexpr double least_mesh_fault = 1e-3;

/// The current changes faster than the mesh of a stepper can follow. Only a start on a finer mesh
/// helps.
class Unresolved : public RunError {
 public:
  using RunError::RunError;
};

/// A device that advances step by step from rest. Steps may differ in length.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// By region, with the air first, in S/m. They hold from the next step on.
  virtual void set_conductivities(std::span<const double> conductivities) = 0;
  [[nodiscard]] virtual const std::vector<double>& conductivities() const = 0;
  /// Errors are judged against the largest current so far, or this one if it is larger.
  virtual void expect_current(double amperes) = 0;
  virtual void step(double duration, const Drive& drive) = 0;
  /// Judges a finished run by the peaks that it has reached, instead of those expected.
  virtual void conclude() = 0;

  [[nodiscard]] virtual Terminal terminal() const = 0;
  /// B in T at the case's probes, as [probe][component].
  [[nodiscard]] virtual std::span<const double> flux_density() const = 0;
  /// The Joule power in each region, with the air first, in W.
  [[nodiscard]] virtual std::vector<double> powers() const = 0;
  /// The largest error so far of B at the probes and of the voltage, against their peaks so far.
  /// The solver's is that of its mesh, where the current is faster than that was made for.
  [[nodiscard]] virtual double error_estimate() const = 0;

  /// All that `restore` needs, for a stepper of the same model and probes.
  [[nodiscard]] virtual std::vector<double> save() const = 0;
  /// Throws InputError if the state is not such a one.
  virtual void restore(std::span<const double> state) = 0;
};

/// Throws InputError unless the duration is positive and the value finite.
void check_step(double duration, double value);

}  // namespace fluxloop
