#include "surrogate/mlp/training/descent.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "surrogate/mlp/training/scores.h"

namespace fluxloop::mlp {
namespace {

constexpr int fewest_steps_to_judge = 100;
constexpr int curve_points = 50;
constexpr std::size_t curve_samples = 768;
constexpr std::size_t judged_samples = 256;
constexpr double warm_up_share = 0.02;
/// Where edges are sampled their errors decide the L2 error, so the loss is closer to a square.
constexpr float smoothing_with_edges = 0.03F;

}  // namespace

Descent::Descent(const Study& study, const Settings& settings, const Encoding& encoding)
    : settings_(&settings),
      encoding_(&encoding),
      best_(Network::random(encoding.inputs(), encoding.outputs(), settings)),
      batch_{std::vector<float>(settings.batch * SampleLayout(best_).width), settings.loss == "mse",
             static_cast<float>(1 - settings.physics.weight)} {
  if (std::isfinite(study.base().problem->geometry().edge_distance({})))
    batch_.smoothing = smoothing_with_edges;
}

void Descent::start_from(const Vector3& centre, double error) {
  for (std::size_t i = SampleLayout(best_).first_component; i < 3; ++i)
    best_.weights[best_.weights.size() - 3 + i] = static_cast<float>(centre[i]);
  error_of_a_constant_ = error;
}

void Descent::step(Samples& samples, CollocationSampler* sampler) {
  const Settings& settings = *settings_;
  if (!fitter_) {
    fitter_.emplace(best_, settings);
    first_error_ = best_error_ =
        flux_error(*encoding_, best_, samples.training.rows(), judged_samples);
  }
  const double done = (steps_ + 0.5) / settings.steps;
  samples.training.draw(batch_.samples);
  if (sampler != nullptr) sampler->draw(batch_.collocation);
  const double share = settings.schedule == "linear" ? std::min(done / warm_up_share, 1 - done) : 1;
  fitter_->step(batch_, settings.learning_rate * share);
  if (++steps_ * static_cast<double>(curve_points) >=
      static_cast<double>(outcome_.curve.steps.size() + 1) * settings.steps)
    note_errors(samples);
  if (goes_on()) return;
  if (outcome_.failure.empty()) best_ = fitter_->network();
  fitter_.reset();
}

void Descent::note_errors(Samples& samples) {
  const Network& network = fitter_->network();
  const double error = flux_error(*encoding_, network, samples.training.rows(), judged_samples);
  outcome_.curve.steps.push_back(steps_);
  outcome_.curve.training.push_back(output_error(network, samples.training.rows(), curve_samples));
  outcome_.curve.held_out.push_back(output_error(network, samples.held_out.rows(), curve_samples));
  if (error < best_error_) {
    best_ = network;
    best_error_ = error;
    best_step_ = steps_;
  }
  // A high rate throws the error about, so before the end it must be far beyond the start's.
  // Saturated neurons keep it small, but give no more than a constant.
  const bool ended = steps_ == settings_->steps;
  const double limit = ended ? std::max(0.5, 2 * best_error_) : 10 * std::max(first_error_, 1.0);
  if (error <= limit &&
      !(ended && steps_ >= fewest_steps_to_judge && error > 0.95 * error_of_a_constant_))
    return;
  outcome_.failure = fmt::format(
      "the training diverged by step {} of {}. The weights of step {} are kept, with an error of "
      "{:.1f} %. Lower its learning_rate.",
      steps_, settings_->steps, best_step_, 100 * best_error_);
}

void Descent::exchange(TrainerState& state) {
  state(std::span(best_.weights), steps_, best_step_, best_error_, first_error_,
        error_of_a_constant_);
  state(outcome_.curve.steps, outcome_.curve.training, outcome_.curve.held_out, outcome_.failure);
  if (steps_ == 0 || !goes_on()) return;
  if (state.restoring()) fitter_.emplace(best_, *settings_);
  fitter_->exchange(state);
}

}  // namespace fluxloop::mlp
