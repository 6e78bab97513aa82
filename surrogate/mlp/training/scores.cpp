#include "surrogate/mlp/training/scores.h"

#include <algorithm>
#include <cmath>

#include "surrogate/mlp/evaluator.h"
#include "surrogate/mlp/training/batch.h"
#include "surrogate/mlp/training/boosting.h"

namespace fluxloop::mlp {
namespace {

/// A percentage error is taken against no less than this share of the largest value.
constexpr double percentage_floor = 0.01;

/// Calls `visit(sample, field)` for every `every`-th sample, with the outputs that `run` gives.
template <typename Run, typename Visit>
void predict(const SampleLayout& layout, std::span<const float> samples, std::size_t every,
             Run&& run, Visit&& visit) {
  const std::size_t stride = every * layout.width;
  const std::size_t count = (samples.size() + stride - 1) / stride;
  for (std::size_t start = 0; start < count; start += ForwardPass::tile) {
    const MatrixView inputs{&samples[start * stride], std::min(ForwardPass::tile, count - start),
                            layout.inputs, stride};
    const auto outputs = run(inputs);
    for (std::size_t row = 0; row < inputs.rows; ++row) {
      const float* sample = inputs.data + row * stride;
      visit(sample, combine(outputs.data + row * outputs.stride,
                            {sample + layout.signals, layout.signal_count},
                            sample + layout.envelope, 3 - outputs.columns / layout.signal_count));
    }
  }
}

/// The relative L2 error of the components from `first` up to `last`.
template <typename Run>
double error_in(const SampleLayout& layout, std::span<const float> samples, std::size_t most,
                std::size_t first, std::size_t last, Run&& run) {
  double error = 0;
  double size = 0;
  predict(layout, samples, samples.size() / layout.width / most + 1, run,
          [&](const float* sample, const std::array<float, 3>& field) {
            for (std::size_t i = first; i < last; ++i) {
              error += std::pow(field[i] - sample[layout.target + i], 2);
              size += std::pow(sample[layout.target + i], 2);
            }
          });
  return std::sqrt(error / size);
}

}  // namespace

double output_error(const Network& network, std::span<const float> samples, std::size_t most) {
  const SampleLayout layout(network);
  const PackedNetwork packed(network);
  ForwardPass pass(packed);
  return error_in(layout, samples, most, layout.first_component, 3,
                  [&](auto inputs) { return pass.run(packed, inputs); });
}

double flux_error(const Encoding& encoding, const Network& network, std::span<const float> samples,
                  std::size_t most) {
  const PackedNetwork packed(network);
  Evaluator evaluator(encoding, packed, ForwardPass::tile);
  return error_in(SampleLayout(network), samples, most, 0, encoding.potential ? 2 : 3,
                  [&](auto inputs) { return evaluator.run(inputs); });
}

TargetRange::TargetRange(const Network& network, std::span<const float> samples, bool standard) {
  const SampleLayout layout(network);
  for (std::size_t i = layout.first_component; i < 3; ++i) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    double low = INFINITY;
    double high = -INFINITY;
    for (std::size_t at = 0; at < samples.size(); at += layout.width, ++count) {
      const double value = samples[at + layout.target + i] * samples[at + layout.envelope + i];
      sum += value;
      squares += value * value;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    centre[i] = standard ? sum / count : (low + high) / 2;
    spread = standard ? std::sqrt(spread * spread + squares / count - centre[i] * centre[i])
                      : std::max(spread, (high - low) / 2);
  }
}

Scores::Scores(const Encoding& encoding, const Network& network, std::span<const float> samples) {
  const SampleLayout layout(network);
  const auto trained_norm = [&](const float* values) {
    return encoding.potential ? std::abs(values[2]) : std::hypot(values[0], values[1], values[2]);
  };
  const auto flux_norm = [&](const float* values) {
    return std::hypot(values[0], values[1], encoding.potential ? 0 : values[2]);
  };
  double peak = 0;
  for (std::size_t at = layout.target; at < samples.size(); at += layout.width)
    peak = std::max<double>(peak, trained_norm(&samples[at]));

  const PackedNetwork packed(network);
  Evaluator evaluator(encoding, packed, ForwardPass::tile);
  double squares = 0;
  double percentages = 0;
  double flux_errors = 0;
  double flux_sizes = 0;
  predict(
      layout, samples, 1, [&](auto inputs) { return evaluator.run(inputs); },
      [&](const float* sample, const std::array<float, 3>& field) {
        const float* target = sample + layout.target;
        const std::array error{field[0] - target[0], field[1] - target[1], field[2] - target[2]};
        edge_distances_.push_back(sample[layout.edge_distance]);
        magnitudes_.push_back(flux_norm(field.data()));
        squared_errors_.push_back(std::pow(flux_norm(error.data()), 2));
        const float* envelope = sample + layout.envelope;
        features_.insert(features_.end(), sample, sample + layout.inputs);
        features_.push_back(ErrorTrees::size_of({envelope[0], envelope[1], envelope[2]}));
        weighted_errors_.push_back(
            squared_errors_.back() /
            ErrorTrees::weight_of({sample + layout.signals, layout.signal_count}));
        flux_errors += flux_norm(error.data());
        flux_sizes += flux_norm(target);
        squares += std::pow(trained_norm(error.data()), 2);
        percentages += 100 * trained_norm(error.data()) /
                       std::max<double>(trained_norm(target), percentage_floor * peak);
      });
  const auto count = static_cast<double>(magnitudes_.size());
  figures_ = {{"mse", squares / count * encoding.field_scale * encoding.field_scale},
              {"mse_scaled", squares / count},
              {"mape_percent", percentages / count},
              {"r2", 1 - squares / count / std::pow(TargetRange(network, samples, true).spread, 2)},
              {"mean_error_B_T", flux_errors / count * encoding.flux_scale()},
              {"mean_error_B_relative", flux_errors / flux_sizes}};
}

ErrorTrees Scores::error_trees() const {
  const std::size_t count = weighted_errors_.size();
  return boost_trees({features_.data(), count, features_.size() / count}, weighted_errors_);
}

double Scores::excess_over(const ErrorTrees& trees) const {
  const std::size_t count = weighted_errors_.size();
  if (count == 0) return INFINITY;
  const std::size_t width = features_.size() / count;
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i)
    sum += weighted_errors_[i] / trees.squared_error({&features_[i * width], width});
  return sum / static_cast<double>(count);
}

HeldOutErrors Scores::error_tables() const {
  return {ErrorTable(magnitudes_, squared_errors_), ErrorTable(edge_distances_, squared_errors_)};
}

}  // namespace fluxloop::mlp
