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
};

/// The relative L2 error of B as training goes on.
struct LearningCurve {
  std::vector<double> steps;
  std::vector<double> training;
  std::vector<double> held_out;  ///< NaN until a held-out case has arrived.
};

/// Learns a surrogate from a stream of cases. The same stream gives the same model.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Takes the next case, in bounded time and memory. A held-out case only measures the error.
  virtual void consume(const Case& job, const Snapshots& snapshots, bool held_out) = 0;
  /// Ends the training after the last case, and tells `report` the share of that which is done.
  virtual LearningCurve finish(const std::function<void(double)>& report) = 0;
  virtual void save(const hdf5::Object& group) const = 0;
};

/// Registered by a method's training module under the method's name.
struct TrainerFactory {
  std::function<std::unique_ptr<Trainer>(const Study&, const SurrogateSettings&)> make;
};

}  // namespace fluxloop
