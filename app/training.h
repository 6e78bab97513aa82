#pragma once

#include <exception>
#include <vector>

#include "app/job.h"
#include "app/pupils.h"
#include "parameter_sweeps/dataset.h"

namespace fluxloop {

/// Why the study gives nothing to train or nothing to train on, if it does.
[[nodiscard]] std::optional<std::string> objection_to_training(const Study& study,
                                                               const std::vector<bool>& held_out);

/// The study's models by their paths, when they learn these cases of a study with that fingerprint.
[[nodiscard]] std::map<std::string, Provenance> planned_models(const Study& study,
                                                               const Curriculum& curriculum,
                                                               const std::string& fingerprint);

/// Trains all the surrogates of a job on one stream of cases, from a sweep or from a dataset.
class Training {
 public:
  /// Throws InputError if the study gives nothing to train or nothing to train on.
  Training(Job& job, const Curriculum& curriculum);

  /// The place in the stream of the case that `consume` takes next. Earlier jobs may have had some.
  [[nodiscard]] std::size_t place() const { return place_; }
  void consume(std::size_t index, const Snapshots& snapshots);
  /// Ends the training, stages the models, tests them on the held-out cases, and stages the report.
  void finish(const Dataset& dataset);
  /// Once the models are in place, removes the checkpoints. Throws RunError if a training stopped
  /// early.
  void conclude() const;

 private:
  Job* job_;
  Pupils pupils_;
  std::size_t place_;
  std::vector<std::string> stopped_;
  std::exception_ptr failure_;
};

}  // namespace fluxloop
