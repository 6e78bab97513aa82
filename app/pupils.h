#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/progress.h"
#include "core/trainer.h"
#include "parameter_sweeps/checkpoint.h"

namespace fluxloop {

/// The cases that the surrogates of a study are trained on.
struct Curriculum {
  std::vector<std::size_t> order;
  std::vector<bool> held_out;  ///< By case.
  std::string origin;          ///< Tells apart snapshots that the study alone does not decide.
};

/// Lines that tell the base case, the design, its order and its held-out cases from any others.
[[nodiscard]] std::string describe_cases(const Study& study, const Curriculum& curriculum);

/// The trainers of a study's surrogates, which carry on from their checkpoints and keep new ones.
class Pupils {
 public:
  /// How far a trainer has come, in this job and in earlier ones.
  struct Position {
    std::size_t cases = 0;
    std::size_t steps = 0;
    double seconds = 0;
    bool finished = false;
  };
  struct Pupil {
    const SurrogateSettings* settings;
    std::unique_ptr<Trainer> trainer;
    Checkpoint checkpoint;
    Position position;
    Position start;            ///< Of this job.
    bool has_changed = false;  ///< Since its checkpoint.
  };

  /// The study must outlive this, and the job must hold the lock of `out`.
  Pupils(const Study& study, const Curriculum& curriculum, const std::filesystem::path& out);

  [[nodiscard]] std::vector<Pupil>& all() { return pupils_; }
  /// The cases at the stream's start that every trainer has had.
  [[nodiscard]] std::size_t cases_had() const;

  /// Gives a pupil the case at this place in the stream, unless it has had it.
  void teach(Pupil& pupil, std::size_t place, std::size_t index, const Case& job,
             const Snapshots& snapshots);
  /// Takes a pupil's last steps.
  [[nodiscard]] TrainingOutcome finish(Pupil& pupil);
  /// Removes the checkpoints, and tells of any others in their folder.
  void discard_checkpoints() const;

 private:
  void take_due_steps(Pupil& pupil);
  /// Notes the pupil's work since the last pause, and keeps checkpoints if they are due.
  void pause(Pupil& pupil);

  std::vector<Pupil> pupils_;
  std::optional<double> fixed_interval_;
  double interval_;
  Stopwatch since_checkpoints_;
  Stopwatch since_pause_;
};

}  // namespace fluxloop
