#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/field_model.h"
#include "core/geometry.h"
#include "core/grid_space.h"
#include "core/probes.h"
#include "core/settings.h"
#include "core/table.h"
#include "core/waveform.h"

namespace fluxloop {

/// What one solve is expected to need.
struct Footprint {
  double unknowns = 0;
  double bytes = 0;
};

/// The names of a table of quantities that belong to the whole device.
struct Totals {
  std::string name;
  std::vector<std::string> columns;
};

/// One case of a physics, fully resolved. It tells the rest of the program all that it needs to
/// know of that physics, without the solver.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const Geometry& geometry() const = 0;
  /// The output times, increasing. A static problem has one, which is zero, and a harmonic one has
  /// the numbers of its frames.
  [[nodiscard]] virtual std::span<const double> times() const = 0;
  /// In Hz; empty unless the problem is harmonic. Each has two frames: the real and the imaginary
  /// part of the phasors, for exp(+j omega t).
  [[nodiscard]] virtual std::span<const double> frequencies() const { return {}; }
  /// The shape of the source in time; null in a static or a harmonic problem.
  [[nodiscard]] virtual const Waveform* waveform() const = 0;

  /// The current, in A, is this times the waveform.
  [[nodiscard]] virtual double amplitude() const { return 1; }
  /// The fields that the solver gives besides B.
  [[nodiscard]] virtual std::vector<Quantity> further_quantities() const = 0;
  [[nodiscard]] virtual Totals totals() const = 0;
  /// The table of B at the probes, from B as [probe][frame][component].
  [[nodiscard]] virtual Table probe_table(const Probes& probes,
                                          std::span<const double> flux) const = 0;

  /// By region, if the field diffuses into conductors; otherwise empty.
  [[nodiscard]] virtual std::vector<double> conductivities() const { return {}; }
  /// In a cross-section, the density that one ampere would have at a point of the conductors if it
  /// decayed from their inner face over the skin depth. It is uniform at zero frequency.
  [[nodiscard]] virtual double skin_current(const Point& /*point*/,
                                            double /*angular_frequency*/) const {
    return 0;
  }
  /// The shortest distance over which the fields change, such as the skin depth, in m.
  [[nodiscard]] virtual double finest_scale() const = 0;
  /// What its user should know before trusting a result, such as that the mesh is too coarse.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  /// The size of a solve in a study whose finest scale is the one given.
  [[nodiscard]] virtual Footprint footprint(double finest_scale) const = 0;
  /// Lines along which to draw the fields, which follow the interfaces.
  [[nodiscard]] virtual GridLines drawing_lines(double finest_scale) const = 0;
  /// Equal for cases of one geometry that share the solver's costly work.
  [[nodiscard]] virtual std::vector<double> work_key() const = 0;

  /// Given a case's numeric settings of materials and geometry, those that the field depends on as
  /// a function of the geometry's features. A physics with a similarity law needs fewer.
  [[nodiscard]] virtual std::vector<Setting> similarity_parameters(
      std::vector<Setting> settings) const {
    return settings;
  }

  /// Signals, as [frame][signal], of which the field at any point is close to a fixed combination,
  /// whatever the sources' strength. A transient problem delays its source by each time constant.
  [[nodiscard]] virtual std::vector<double> source_signals(
      std::span<const double> time_constants) const = 0;
};

/// Registered under the name that `physics` takes. Its solver is the module of the same name.
struct Physics {
  /// Declares the physics' own keys at the top level of a study.
  std::function<std::shared_ptr<const Problem>(Section& study)> read;
};

}  // namespace fluxloop
