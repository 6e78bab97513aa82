#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/settings.h"
#include "core/signature.h"

namespace fluxloop {

/// A static field that was fitted to a measurement.
class SignatureFit {
 public:
  virtual ~SignatureFit() = default;

  /// In T, as [point][component].
  [[nodiscard]] virtual std::vector<double> predict(std::span<const Point> points) const = 0;
  /// The standard deviations of that; empty if the method has none.
  [[nodiscard]] virtual std::vector<double> deviations(std::span<const Point> /*points*/) const {
    return {};
  }
  /// Whether the fit obeys the field equations, so that it means something away from the probes.
  [[nodiscard]] virtual bool has_sources() const { return true; }
  virtual void save(const hdf5::Object& group) const = 0;
};

/// Whether cross-validation says anything about a fit at this point: it must be no nearer to the
/// sources than the probes were and, for a fit that knows no physics, among the probes.
[[nodiscard]] inline bool is_tested_at(const SignatureFit& fit, const Box& sources, double standoff,
                                       const Box& probes, const Point& point) {
  return fit.has_sources() ? sources.distance(point) >= 0.99 * standoff : probes.contains(point);
}

/// Runs `work(i, out)` once for each i below `count`, on whichever rank. Each call writes its own
/// elements of `out`, which holds `size` zeros. Returns all of them on every rank.
using Spread = std::function<std::vector<double>(
    std::size_t count, std::size_t size,
    const std::function<void(std::size_t, std::span<double>)>& work)>;

struct FitRequest {
  Measurement measured;
  std::optional<Vector3> background;  ///< The uniform field that was taken from that, if any.
  Box sources;                        ///< Holds all that is magnetic, and no probe.
  std::any settings;                  ///< What the method's `read` returned.
  int seed = 1;
  Spread spread;
  std::function<void(double)> report;  ///< Takes the share of a long search that is done.

  /// From the sources to the nearest probe.
  [[nodiscard]] double standoff() const { return fluxloop::standoff(sources, measured.points); }
};

struct FitOutcome {
  std::unique_ptr<SignatureFit> fit;
  /// What the fit stands for: the measurement, less any offset and outliers that the method found.
  Measurement explained;
  /// That field at each probe, as a fit that did not see the value predicts it.
  std::vector<double> cross_validated;
  std::string cross_validation;            ///< How that was done.
  std::map<std::string, double> findings;  ///< What else the method has learned, by name and unit.
};

/// Registered, in a light library, under the name that `--method` takes.
struct SignatureMethod {
  std::string module;  ///< Registers its `SignatureFitter`.
  std::function<std::any(Section&)> read;
  bool infers_components = true;  ///< It can give a component that no probe has.
};

struct SignatureFitter {
  /// Collective, if it uses the request's `spread`.
  std::function<FitOutcome(const FitRequest&)> fit;
};

struct SourceEstimate {
  Box box;
  bool side_assumed = false;  ///< Its mirror image in the probes' plane would fit as well.
};

/// Registered as "signature" by the module of that name.
struct SignatureTools {
  /// A box that holds the sources, from the measurement alone.
  std::function<SourceEstimate(const Measurement&)> locate_sources;
  /// Writes a model file, which loads as a `FieldModel`.
  std::function<void(const std::filesystem::path&, const std::string& method, const FitRequest&,
                     const FitOutcome&)>
      save;
};

}  // namespace fluxloop
