#pragma once

#include <optional>

#include "surrogate/mlp/training/collocation.h"
#include "surrogate/mlp/training/fitter.h"
#include "surrogate/mlp/training/samples.h"

namespace fluxloop::mlp {

/// Takes a network through its steps by the settings' schedule, and stops if it diverges.
class Descent {
 public:
  /// The settings and the encoding must outlive this.
  Descent(const Study& study, const Settings& settings, const Encoding& encoding);

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] bool goes_on() const {
    return steps_ < settings_->steps && outcome_.failure.empty();
  }
  /// The best so far; after a descent that ends well, the last.
  [[nodiscard]] const Network& network() const { return best_; }
  [[nodiscard]] const TrainingOutcome& outcome() const { return outcome_; }

  /// Before the first step: the constant that the network starts from, and that constant's relative
  /// error, which it must beat.
  void start_from(const Vector3& centre, double error);
  /// `sampler` is null without a physics loss.
  void step(Samples& samples, CollocationSampler* sampler);
  void exchange(TrainerState& state);

 private:
  void note_errors(Samples& samples);

  const Settings* settings_;
  const Encoding* encoding_;
  Network best_;
  Batch batch_;
  std::optional<Fitter> fitter_;  ///< From the first step to the last.
  int steps_ = 0;
  int best_step_ = 0;
  double best_error_ = 0;
  double first_error_ = 0;
  double error_of_a_constant_ = 1;
  TrainingOutcome outcome_;
};

}  // namespace fluxloop::mlp
