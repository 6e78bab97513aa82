#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/observations.h"

namespace fluxloop {

/// The base case with the measurement's sites as its probes, and with output times between which
/// its fields can be interpolated. A model that knows `only_its_times` keeps the study's, unless
/// those miss more of the source than the study's tolerance. Throws InputError.
[[nodiscard]] Case case_for(const Study& study, Observations& observations, bool only_its_times);

/// A model's B at the probes of a case, at any time of the run or phase of a period.
class Prediction {
 public:
  /// `flux` is B as [probe][frame][component]. With `induced` the applied field is left out of it.
  /// Throws InputError if the case has none.
  Prediction(const Case& job, std::vector<double> flux, bool induced);

  /// What a row would read, if its time were later by `offset`.
  [[nodiscard]] double at(const Observation& row, double offset = 0) const;
  /// The largest size of each component over all frames and probes.
  [[nodiscard]] Vector3 peaks() const;
  [[nodiscard]] const Problem& problem() const { return *problem_; }

 private:
  std::shared_ptr<const Problem> problem_;
  Regime regime_;
  std::span<const double> times_;
  std::vector<double> flux_;
};

}  // namespace fluxloop
