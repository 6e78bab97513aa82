#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"

namespace fluxloop {

/// The snapshots of one case: B at sites of one frame each.
struct Snapshots {
  std::vector<Site> sites;
  std::vector<double> flux_density;  ///< In T, as [site][component].
  // In a cross-section only:
  std::vector<double> potential;  ///< A_z at each site, in Wb/m.
  std::vector<double> impulse;    ///< What `Solution::impulse` gives.
};

/// Drops the sites at which a model's B has no value, as close to a device, from both.
void drop_unanswered(Snapshots& snapshots, std::vector<double>& flux);

/// The relative L2 error of what is learned, as training goes on.
struct LearningCurve {
  std::vector<double> steps;
  std::vector<double> training;
  std::vector<double> held_out;  ///< NaN until a held-out case has arrived.
};

struct TrainingOutcome {
  LearningCurve curve;
  /// What else the method has measured, by the set of points and the figure's name.
  std::map<std::string, std::map<std::string, double>> figures;
  std::string failure;  ///< Why the training stopped early. The best model so far can be saved.
};

/// Learns a surrogate from a stream of cases. The same stream gives the same model.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Takes the next case, in bounded time and memory. A held-out case only measures the error.
  virtual void consume(std::size_t index, const Case& job, const Snapshots& snapshots) = 0;
  /// Takes one of the steps that the cases so far call for; false if there is none. All are taken
  /// before the next case comes.
  virtual bool step() { return false; }
  /// Ends the training after the last case, and tells `report` the share of that which is done.
  virtual TrainingOutcome finish(const std::function<void(double)>& report) = 0;
  virtual void save(const hdf5::Object& group) const = 0;
};

struct TrainingRequest {
  const Study* study = nullptr;  ///< It outlives the trainer.
  const SurrogateSettings* surrogate = nullptr;
  std::vector<bool> held_out;  ///< By case.
  /// For a method that needs the equations as well as the snapshots.
  std::function<std::unique_ptr<FieldModel>()> make_solver;
};

struct TrainingNeeds {
  double bytes = 0;
  double library_bytes = 0;  ///< Needed once, however many of its surrogates are trained.
  double seconds = 0;
};

/// Registered under a method's name by its light library, for `check`.
struct TrainingEstimator {
  std::function<TrainingNeeds(const Study&, const std::any& settings)> estimate;
};

/// Registered by a method's training module under the method's name.
struct TrainerFactory {
  std::function<std::unique_ptr<Trainer>(const TrainingRequest&)> make;
};

}  // namespace fluxloop
