#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "app/job.h"
#include "core/trainer.h"
#include "parameter_sweeps/dataset.h"

namespace fluxloop {

/// Why the study gives nothing to train or nothing to train on, if it does.
[[nodiscard]] std::optional<std::string> objection_to_training(const Study& study,
                                                               const std::vector<bool>& held_out);

/// Trains all the surrogates of a job on one stream of cases, from a sweep or from a dataset.
class Training {
 public:
  /// Throws InputError if the study gives nothing to train or nothing to train on.
  Training(Job& job, const std::vector<bool>& held_out);

  void consume(std::size_t index, const Snapshots& snapshots);
  /// Ends the training, stages the models, tests them on the held-out cases, and stages the report.
  void finish(const Dataset& dataset);
  /// Throws RunError if a training stopped early, though its model was staged.
  void require_success() const;

 private:
  struct Pupil {
    const SurrogateSettings* settings;
    std::unique_ptr<Trainer> trainer;
    double seconds = 0;
  };

  Job* job_;
  std::vector<std::string> stopped_;
  std::vector<Pupil> pupils_;
  std::exception_ptr failure_;
};

}  // namespace fluxloop
