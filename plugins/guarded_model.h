#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/model_file.h"
#include "core/reduced_model.h"
#include "core/study.h"

namespace fluxloop {

/// Who answered a case, and why.
struct Verdict {
  std::string answered_by = "fem";
  std::optional<double> error_estimate;  ///< Of the surrogate's answer.
  std::string hand_over;                 ///< Why the surrogate did not answer.
  std::optional<Box> region;             ///< Where the surrogate's answer holds.
  bool measured = false;  ///< The answer is a fit to a measurement, whatever the case's settings.
};

/// What a guard has done so far.
struct Tally {
  std::size_t answers = 0;  ///< The cases and steps that the surrogate has answered.
  double worst_estimate = 0;
  std::size_t hand_overs = 0;
  std::vector<std::string> reasons;  ///< Of the first few.
  std::size_t lessons = 0;           ///< The hand-overs that have enriched the surrogate.
  double solver_seconds = 0;
};

/// A surrogate that answers only what it expects to get right, at the case's probes. Anything else
/// goes to the solver, which is loaded no sooner. A reduced model learns from that, in memory.
/// So does a network, by way of a reduced model that takes over a device which it keeps failing on.
class GuardedModel final : public FieldModel {
 public:
  /// A solver that `enriches` is about to enlarge the basis of a reduced model.
  using SolverMaker = std::function<std::unique_ptr<FieldModel>(
      const Case& job, double finest_scale, bool enriches)>;

  /// The study must outlive this, and is asked afresh for its tolerance.
  GuardedModel(const Study& study, ModelFile file);

  /// Throws Unresolved if the model is a fit that cannot answer a loop's variation of the study.
  [[nodiscard]] std::unique_ptr<Solution> solve(const Case& job) override;
  /// B at the case's probes in all its frames. Cases that share their problem share its solution.
  void flux_at_probes(const Case& job, std::span<double> out);
  [[nodiscard]] std::vector<double> flux_at_probes(const Case& job);
  /// Its steps throw Unresolved if the model's mesh cannot follow the current.
  [[nodiscard]] std::unique_ptr<Stepper> start(const Case& job) override;
  /// Gives up on the surrogate for this reason, and returns the study's solver.
  [[nodiscard]] FieldModel& hand_over(const Case& job, const std::string& reason);
  /// For a run whose answers have been thrown away.
  void forget_answers() { tally_.answers = 0; }
  /// In the place of a solver in this process, on this rank alone.
  void take_solvers_from(SolverMaker maker) { maker_ = std::move(maker); }
  /// Gives the finest scale of the mesh for a case that is handed over, in the study's place.
  void take_scales_from(std::function<double(const Case&)> rule) { scale_rule_ = std::move(rule); }
  /// Without it, what would be a hand-over is a RunError.
  void allow_solver(bool allowed) { solver_allowed_ = allowed; }

  [[nodiscard]] std::string name() const { return file_.name + (relief_ ? "+reduced" : ""); }
  /// Whether the surrogate knows only the output times that it was trained on.
  [[nodiscard]] bool keeps_its_times() const { return network_ != nullptr; }
  /// On the case that was solved last.
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  /// The model with what it has learned. Throws InputError if it is no reduced one.
  void save(const std::filesystem::path& path) const;

 private:
  class GuardedStepper;
  /// What has been worked out for the last problem.
  struct Attempt {
    std::shared_ptr<const Problem> problem;
    std::optional<std::string> objection;
    std::unique_ptr<Solution> solution;
  };

  /// Whether the surrogate answers; if not, the verdict says why. `flux` gets B at the probes.
  [[nodiscard]] bool consult(const Case& job, std::span<double> flux);
  /// A fit stands for the study's base case as it was measured. Whether this case is another.
  [[nodiscard]] bool is_variation_of_fit(const Case& job) const;
  [[nodiscard]] std::optional<std::string> objection_to(const Case& job) const;
  [[nodiscard]] std::unique_ptr<Solution> solve_instead(const Case& job);
  void note_hand_over(const std::string& reason);
  [[nodiscard]] FieldModel& solver_for(const Case& job, double finest_scale);
  [[nodiscard]] Projector& teacher(const Case& job);
  void learn(const Case& job, const ProjectedStepper* from);
  /// Counts a network's hand-over, and in time has the solver teach its relief.
  void relieve(const Case& job, FieldModel& solver);

  const Study* study_;
  ModelFile file_;
  std::shared_ptr<FieldModel> surrogate_;
  std::shared_ptr<ReducedModel> reduced_;  ///< The same, if it is one.
  std::shared_ptr<FieldModel> network_;    ///< The file's model, if it is no reduced one.
  std::shared_ptr<ReducedModel> relief_;   ///< It answers for that on one device.
  std::string failed_device_;              ///< The one that the network last handed over.
  std::size_t failures_ = 0;               ///< On that device.
  bool solver_allowed_ = true;
  SolverMaker maker_;
  std::function<double(const Case&)> scale_rule_;
  /// By their physics and the finest scale of their meshes.
  std::map<std::pair<std::string, double>, std::unique_ptr<FieldModel>> solvers_;
  Attempt attempt_;
  bool can_learn_ = false;  ///< From the case that was last handed over.
  Verdict verdict_;
  Tally tally_;
};

}  // namespace fluxloop
