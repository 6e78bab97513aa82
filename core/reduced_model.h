#pragma once

#include <functional>
#include <memory>

#include "core/field_model.h"
#include "core/hdf5.h"

namespace fluxloop {

class ProjectedStepper;
struct SteppingData;

/// A physics' own equations, projected on a basis that its solver can enlarge.
class ReducedModel : public FieldModel {
 public:
  virtual void save(const hdf5::Object& group) const = 0;
  /// The number of its basis vectors.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// The finest scale of the study whose mesh it has.
  [[nodiscard]] virtual double finest_scale() const = 0;
  /// Why no larger basis could bring `flux`, its answer at the sites, within the tolerance, if none
  /// could.
  [[nodiscard]] virtual std::optional<std::string> obstacle(const Case& job,
                                                            std::span<const Site> sites,
                                                            std::span<const double> flux,
                                                            double tolerance) const = 0;
  /// For the case's probes and conductivities; null if the physics has no time.
  [[nodiscard]] virtual std::shared_ptr<const SteppingData> stepping(const Case& /*job*/) const {
    return nullptr;
  }
};

/// Registered under a physics' name by the module PHYSICS_reduced, which needs no solver.
struct ReducedModelFactory {
  std::function<std::unique_ptr<ReducedModel>(const hdf5::Object& group)> load;
};

/// What a solver offers if its equations can be projected. A pupil must have the solver's mesh.
class Projector {
 public:
  virtual ~Projector() = default;

  /// The pupil's basis, if there is one, enlarged by what the solver finds for the case's
  /// materials. With a stepper of the pupil they are that one's, and the solver goes on from its
  /// state.
  [[nodiscard]] virtual std::unique_ptr<ReducedModel> teach(const ReducedModel* pupil,
                                                            const Case& job,
                                                            const ProjectedStepper* from) = 0;
  /// The solver's own stepper, going on from the state of the pupil's.
  [[nodiscard]] virtual std::unique_ptr<Stepper> take_over(const ReducedModel& /*pupil*/,
                                                           const Case& /*job*/,
                                                           const ProjectedStepper& /*from*/) {
    return nullptr;
  }
};

}  // namespace fluxloop
