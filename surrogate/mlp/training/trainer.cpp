#include "core/trainer.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/registry.h"
#include "core/vectors.h"
#include "surrogate/mlp/model.h"
#include "surrogate/mlp/training/collocation.h"
#include "surrogate/mlp/training/fitter.h"
#include "surrogate/mlp/training/reservoir.h"
#include "surrogate/mlp/training/scores.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t test_capacity = 50'000;
constexpr int fewest_steps_to_judge = 100;
constexpr int curve_points = 50;
constexpr std::size_t curve_samples = 768;
constexpr std::size_t judged_samples = 256;
/// The share of the steps that is taken while the cases arrive.
constexpr double streamed_share = 0.1;
constexpr double warm_up_share = 0.02;
/// Where edges are sampled their errors decide the L2 error, so the loss is closer to a square.
constexpr float smoothing_with_edges = 0.03F;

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

class StreamTrainer final : public Trainer {
 public:
  StreamTrainer(const Study& study, Settings settings, const std::vector<bool>& held_out)
      : settings_(std::move(settings)),
        is_held_out_(held_out),
        is_trained_(choose_cases(held_out, settings_)),
        encoding_(Encoding::make(study, settings_)),
        best_(Network::random(encoding_->inputs(), encoding_->outputs(), settings_)),
        layout_(best_),
        training_(layout_.width, settings_.reservoir, Random(settings_.seed, 1)),
        held_out_(layout_.width, test_capacity, Random(settings_.seed, 2)),
        split_off_(layout_.width, test_capacity, Random(settings_.seed, 3)),
        split_(settings_.seed, 6),
        batch_{std::vector<float>(settings_.batch * layout_.width), settings_.loss == "mse",
               static_cast<float>(1 - settings_.physics.weight)} {
    if (std::isfinite(study.base().problem->geometry().edge_distance({})))
      batch_.smoothing = smoothing_with_edges;
    if (settings_.physics.weight > 0) sampler_.emplace(study, settings_, *encoding_, is_trained_);
  }

  void consume(std::size_t index, const Case& job, const Snapshots& snapshots) override {
    if (is_held_out_[index] || is_trained_[index]) store(job, snapshots, is_held_out_[index]);
    if (sampler_ && is_plain() && is_trained_[index])
      sampler_->add_other_sources(index, job, snapshots.impulse);
    const double share =
        streamed_share * static_cast<double>(++consumed_) / static_cast<double>(is_trained_.size());
    while (!is_plain() && !training_.rows().empty() && goes_on() &&
           steps_ < share * settings_.steps)
      step();
  }

  TrainingOutcome finish(const std::function<void(double)>& report) override {
    if (training_.rows().empty())
      throw RunError("the field is zero in every case that is trained on.");
    if (is_plain()) scale_outputs();
    for (const int first = steps_; goes_on();) {
      step();
      report(static_cast<double>(steps_ - first) / (settings_.steps - first));
    }
    if (outcome_.failure.empty()) best_ = fitter_->network();
    const Scores scores(*encoding_, best_, held_out_.rows());
    errors_ = scores.error_tables();
    if (is_plain()) outcome_.figures["held_out"] = scores.figures();
    if (!split_off_.rows().empty())
      outcome_.figures["random_split"] = Scores(*encoding_, best_, split_off_.rows()).figures();
    return outcome_;
  }

  void save(const hdf5::Object& group) const override {
    mlp::save(group, *encoding_, best_, errors_.value());
  }

 private:
  /// A plain network's output is scaled by all the data, so its steps wait for the last case.
  [[nodiscard]] bool is_plain() const { return settings_.inputs == "plain"; }
  [[nodiscard]] bool goes_on() const {
    return steps_ < settings_.steps && outcome_.failure.empty();
  }

  void store(const Case& job, const Snapshots& snapshots, bool held_out) {
    const Encoding::CaseCode code = encoding_->encode(job);
    const std::vector<double>& flux = snapshots.flux_density;
    const double size = std::sqrt(inner(flux, flux) / static_cast<double>(snapshots.sites.size()));
    if (code.size == 0 || (size == 0 && !is_plain())) return;
    // The first case sets the scale, so that the targets are of order one.
    if (!is_plain() && training_.rows().empty() && held_out_.rows().empty())
      encoding_->field_scale = size / code.size;
    if (settings_.cases > 0 && !held_out) encoding_->widen_trained_range(code);
    if (sampler_ && !held_out) sampler_->add_case(job, snapshots.impulse);

    const Geometry& geometry = job.problem->geometry();
    for (std::size_t i = 0; i < snapshots.sites.size(); ++i) {
      Reservoir& reservoir = held_out                                  ? held_out_
                             : split_.uniform() < settings_.test_share ? split_off_
                                                                       : training_;
      const std::span<float> row = reservoir.admit();
      if (row.empty()) continue;
      const Site& site = snapshots.sites[i];
      encoding_->encode(geometry, code, site, row, row.subspan(layout_.envelope).first<3>());
      std::copy_n(&code.signals.at(site.first_frame * encoding_->signals), encoding_->signals,
                  &row[layout_.signals]);
      row[layout_.edge_distance] = static_cast<float>(encoding_->edge_distance(geometry, site));
      Vector3 field{flux[3 * i], flux[3 * i + 1], flux[3 * i + 2]};
      if (encoding_->potential)
        field = {encoding_->length_scale * field[0], encoding_->length_scale * field[1],
                 snapshots.potential[i]};
      set_target(row, (1 / (code.size * encoding_->field_scale)) * field);
    }
  }

  void set_target(std::span<float> row, const Vector3& field) const {
    std::ranges::copy(field, &row[layout_.target]);
    // Halfway between an absolute and a relative error, so that weak fields are learned too.
    const double magnitude = encoding_->potential ? std::abs(field[2]) : norm(field);
    row[layout_.weight] = batch_.squared ? 1 : static_cast<float>(1 / std::sqrt(magnitude + 0.1));
  }

  /// Divides the targets by their spread. Starting the last biases at their centre is the same as
  /// subtracting it.
  void scale_outputs() {
    const TargetRange range(best_, training_.rows(), settings_.output_scaling == "z_score");
    if (!(range.spread > 0))
      throw RunError("the field is the same at every point that is trained on.");
    encoding_->field_scale = range.spread;
    const TargetRange usual(best_, training_.rows(), true);
    if (!encoding_->potential)
      error_of_a_constant_ = usual.spread / std::hypot(usual.spread, norm(usual.centre));
    for (Reservoir* reservoir : {&training_, &held_out_, &split_off_}) {
      for (std::span<float> rows = reservoir->rows(); !rows.empty();
           rows = rows.subspan(layout_.width)) {
        const float* target = &rows[layout_.target];
        set_target(rows, (1 / range.spread) * Vector3{target[0], target[1], target[2]});
      }
    }
    for (std::size_t i = layout_.first_component; i < 3; ++i) {
      best_.weights[best_.weights.size() - 3 + i] =
          static_cast<float>(range.centre[i] / range.spread);
    }
  }

  void step() {
    if (!fitter_) {
      fitter_.emplace(best_, settings_);
      first_error_ = best_error_ = flux_error(*encoding_, best_, training_.rows(), judged_samples);
    }
    const double done = (steps_ + 0.5) / settings_.steps;
    training_.draw(batch_.samples);
    if (sampler_) sampler_->draw(batch_.collocation);
    fitter_->step(batch_, settings_.learning_rate * (settings_.schedule == "linear"
                                                         ? std::min(done / warm_up_share, 1 - done)
                                                         : 1));
    LearningCurve& curve = outcome_.curve;
    if (++steps_ * static_cast<double>(curve_points) >=
        static_cast<double>(curve.steps.size() + 1) * settings_.steps)
      note_errors();
  }

  void note_errors() {
    const Network& network = fitter_->network();
    const double error = flux_error(*encoding_, network, training_.rows(), judged_samples);
    outcome_.curve.steps.push_back(steps_);
    outcome_.curve.training.push_back(output_error(network, training_.rows(), curve_samples));
    outcome_.curve.held_out.push_back(output_error(network, held_out_.rows(), curve_samples));
    if (error < best_error_) {
      best_ = network;
      best_error_ = error;
      best_step_ = steps_;
    }
    // A high rate throws the error about, so before the end it must be far beyond the start's.
    // Saturated neurons keep it small, but give no more than a constant.
    const bool ended = steps_ == settings_.steps;
    const double limit = ended ? std::max(0.5, 2 * best_error_) : 10 * std::max(first_error_, 1.0);
    if (error <= limit &&
        !(ended && steps_ >= fewest_steps_to_judge && error > 0.95 * error_of_a_constant_))
      return;
    outcome_.failure = fmt::format(
        "the training diverged by step {} of {}. The weights of step {} are kept, with an error of "
        "{:.1f} %. Lower its learning_rate.",
        steps_, settings_.steps, best_step_, 100 * best_error_);
  }

  Settings settings_;
  std::vector<bool> is_held_out_;
  std::vector<bool> is_trained_;
  std::unique_ptr<Encoding> encoding_;
  Network best_;  ///< So far; after a training that ends well, the last.
  SampleLayout layout_;
  Reservoir training_;
  Reservoir held_out_;
  Reservoir split_off_;
  Random split_;
  Batch batch_;
  std::optional<CollocationSampler> sampler_;
  std::optional<Fitter> fitter_;
  std::size_t consumed_ = 0;
  int steps_ = 0;
  int best_step_ = 0;
  double best_error_ = 0;
  double first_error_ = 0;
  double error_of_a_constant_ = 1;
  TrainingOutcome outcome_;
  std::optional<HeldOutErrors> errors_;
};

std::unique_ptr<Trainer> make(const TrainingRequest& request) {
  auto settings = std::any_cast<Settings>(request.surrogate->settings);
  if (settings.device == "cuda" && !Fitter::cuda_available()) {
    throw InputError(
        "{}: surrogates.{}.device: this LibTorch finds no CUDA device. Use cpu, or build against a "
        "LibTorch with CUDA.",
        request.study->source(), request.surrogate->name);
  }
  return std::make_unique<StreamTrainer>(*request.study, std::move(settings), request.held_out);
}

const Registration registration("mlp", TrainerFactory{make});

}  // namespace
}  // namespace fluxloop::mlp
