#include "core/trainer.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/registry.h"
#include "core/vectors.h"
#include "surrogate/mlp/model.h"
#include "surrogate/mlp/training/descent.h"
#include "surrogate/mlp/training/scores.h"

namespace fluxloop::mlp {
namespace {

/// The share of the steps that is taken while the cases arrive.
constexpr double streamed_share = 0.1;
constexpr std::size_t points_for_error_trees = 60'000;
/// A network that does nearly as well on the held-out cases as on the others knows them too, so
/// they leave no gap in its design. This is a ratio of squared errors.
constexpr double most_excess_of_known_cases = 2;

/// The cases to train on.
std::vector<bool> choose_cases(const std::vector<bool>& held_out, const Settings& settings) {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < held_out.size(); ++index) {
    if (!held_out[index]) open.push_back(index);
  }
  std::ranges::shuffle(open, Random(settings.seed, 5).engine());
  if (settings.cases > 0) open.resize(std::min<std::size_t>(open.size(), settings.cases));
  std::vector<bool> chosen(held_out.size());
  for (const std::size_t index : open) chosen[index] = true;
  return chosen;
}

/// What the trainers of both kinds of network share. They differ in how they scale the targets, and
/// so in when the steps can start.
class StreamTrainer : public Trainer, public Resumable {
 public:
  StreamTrainer(const Study& study, Settings settings, const std::vector<bool>& held_out)
      : study_(&study),
        settings_(std::move(settings)),
        is_held_out_(held_out),
        is_trained_(choose_cases(held_out, settings_)),
        encoding_(Encoding::make(study, settings_)),
        descent_(study, settings_, *encoding_),
        samples_(SampleLayout(descent_.network()), settings_) {
    if (settings_.physics.weight > 0) sampler_.emplace(study, settings_, *encoding_, is_trained_);
  }

  TrainingOutcome finish(const std::function<void(double)>& report) override {
    require_samples();
    for (const int first = descent_.steps(); descent_.goes_on();) {
      descend();
      report(static_cast<double>(descent_.steps() - first) / (settings_.steps - first));
    }
    samples_.training.thin(points_for_error_trees);
    for (const std::size_t index : settings_.cases > 0 ? trained_ : std::vector<std::size_t>())
      encoding_->widen_trained_range(encoding_->encode(study_->make_case(index)));
    scores_.emplace(*encoding_, descent_.network(), samples_.held_out.rows());
    // Where the error is large comes from the trained cases, and how large from the held-out ones.
    trees_ = Scores(*encoding_, descent_.network(), samples_.training.rows()).error_trees();
    excess_ = scores_->excess_over(*trees_);
    trees_->scale(std::max(excess_, 1.0));
    return descent_.outcome();
  }

  void save(const hdf5::Object& group) const override {
    std::vector<std::size_t> known = trained_;
    if (excess_ <= most_excess_of_known_cases)
      known.insert(known.end(), tested_.begin(), tested_.end());
    mlp::save(group, *encoding_, descent_.network(), scores_.value().error_tables(), trees_.value(),
              *study_, known);
  }

  void exchange(TrainerState& state) override {
    state(encoding_->field_scale, trained_, tested_);
    descent_.exchange(state);
    samples_.exchange(state);
    if (sampler_) sampler_->exchange(state);
  }

 protected:
  [[nodiscard]] bool uses(std::size_t index) const {
    return is_held_out_[index] || is_trained_[index];
  }

  void store(std::size_t index, const Case& job, const Encoding::CaseCode& code,
             const Snapshots& snapshots) {
    (is_trained_[index] ? trained_ : tested_).push_back(index);
    if (is_trained_[index] && sampler_) sampler_->add_case(job, snapshots.impulse);
    samples_.add(*encoding_, job, code, snapshots, is_held_out_[index]);
  }

  void require_samples() {
    if (descent_.goes_on() && samples_.training.rows().empty())
      throw RunError("the field is zero in every case that is trained on.");
  }

  void descend() { descent_.step(samples_, sampler_ ? &*sampler_ : nullptr); }

  const Study* study_;
  Settings settings_;
  std::vector<bool> is_held_out_;
  std::vector<bool> is_trained_;
  std::unique_ptr<Encoding> encoding_;
  Descent descent_;
  Samples samples_;
  std::optional<CollocationSampler> sampler_;
  std::vector<std::size_t> trained_;  ///< The cases that have been trained on.
  std::vector<std::size_t> tested_;   ///< Those that have come and were held out.
  std::optional<Scores> scores_;      ///< On the held-out cases, in the end.
  std::optional<ErrorTrees> trees_;
  double excess_ = 0;  ///< Of the squared error on the held-out cases over that on the others.
};

/// The first case sets the scale, so that the targets are of order one and the steps start at once.
class FeatureTrainer final : public StreamTrainer {
 public:
  using StreamTrainer::StreamTrainer;

  void consume(std::size_t index, const Case& job, const Snapshots& snapshots) override {
    ++consumed_;
    if (!uses(index)) return;
    const Encoding::CaseCode code = encoding_->encode(job);
    const std::vector<double>& flux = snapshots.flux_density;
    const double size = std::sqrt(inner(flux, flux) / static_cast<double>(snapshots.sites.size()));
    if (code.size == 0 || size == 0) return;
    if (samples_.training.rows().empty() && samples_.held_out.rows().empty())
      encoding_->field_scale = size / code.size;
    store(index, job, code, snapshots);
  }

  bool step() override {
    const double share =
        streamed_share * static_cast<double>(consumed_) / static_cast<double>(is_trained_.size());
    const bool is_due = !samples_.training.rows().empty() && descent_.goes_on() &&
                        descent_.steps() < share * settings_.steps;
    if (is_due) descend();
    return is_due;
  }

  void exchange(TrainerState& state) override {
    StreamTrainer::exchange(state);
    state(consumed_);
  }

 private:
  std::size_t consumed_ = 0;
};

/// The output is scaled by all the data, so the steps wait for the last case.
class PlainTrainer final : public StreamTrainer {
 public:
  using StreamTrainer::StreamTrainer;

  void consume(std::size_t index, const Case& job, const Snapshots& snapshots) override {
    if (!uses(index)) return;
    if (const Encoding::CaseCode code = encoding_->encode(job); code.size != 0)
      store(index, job, code, snapshots);
    if (sampler_ && is_trained_[index]) sampler_->add_other_sources(index, job, snapshots.impulse);
  }

  TrainingOutcome finish(const std::function<void(double)>& report) override {
    if (descent_.steps() == 0) scale_outputs();
    TrainingOutcome outcome = StreamTrainer::finish(report);
    outcome.figures["held_out"] = scores_.value().figures();
    if (const auto rows = samples_.split_off.rows(); !rows.empty())
      outcome.figures["random_split"] = Scores(*encoding_, descent_.network(), rows).figures();
    return outcome;
  }

 private:
  /// Divides the targets by their spread. Starting the last biases at their centre is the same as
  /// subtracting it.
  void scale_outputs() {
    require_samples();
    const auto rows = samples_.training.rows();
    const TargetRange range(descent_.network(), rows, settings_.output_scaling == "z_score");
    if (!(range.spread > 0))
      throw RunError("the field is the same at every point that is trained on.");
    const TargetRange usual(descent_.network(), rows, true);
    Vector3 centre = range.centre;
    for (double& component : centre) component /= range.spread;
    descent_.start_from(centre, encoding_->potential
                                    ? 1
                                    : usual.spread / std::hypot(usual.spread, norm(usual.centre)));
    encoding_->field_scale = range.spread;
    samples_.scale_targets(*encoding_, 1 / range.spread);
  }
};

std::unique_ptr<Trainer> make(const TrainingRequest& request) {
  auto settings = std::any_cast<Settings>(request.surrogate->settings);
  if (settings.device == "cuda" && !Fitter::cuda_available()) {
    throw InputError(
        "{}: surrogates.{}.device: this LibTorch finds no CUDA device. Use cpu, or build against a "
        "LibTorch with CUDA.",
        request.study->source(), request.surrogate->name);
  }
  if (settings.inputs == "plain")
    return std::make_unique<PlainTrainer>(*request.study, std::move(settings), request.held_out);
  return std::make_unique<FeatureTrainer>(*request.study, std::move(settings), request.held_out);
}

const Registration registration("mlp", TrainerFactory{make});

}  // namespace
}  // namespace fluxloop::mlp
