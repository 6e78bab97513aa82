#include "core/trainer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.h"
#include "core/registry.h"
#include "surrogate/mlp/model.h"
#include "surrogate/mlp/settings.h"
#include "surrogate/mlp/training/fitter.h"
#include "surrogate/mlp/training/gradient.h"
#include "surrogate/mlp/training/reservoir.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t held_out_capacity = 100'000;
constexpr std::size_t curve_points = 100;
constexpr std::size_t curve_samples = 4096;
/// The share of the steps that is taken while the cases arrive.
constexpr double streamed_share = 0.1;
constexpr double warm_up_share = 0.02;

/// How a network does at each of some labelled points.
struct Residuals {
  Residuals(const Network& network, std::span<const float> samples) {
    const SampleLayout layout(network);
    ForwardPass pass(network);
    while (!samples.empty()) {
      const std::size_t rows = std::min(ForwardPass::tile, samples.size() / layout.width);
      const auto outputs = pass.run(network, {samples.data(), rows, layout.inputs, layout.width});
      for (std::size_t row = 0; row < rows; ++row, samples = samples.subspan(layout.width)) {
        const auto field = combine(outputs.data + row * outputs.stride,
                                   samples.subspan(layout.signals, layout.signal_count),
                                   &samples[layout.envelope]);
        const float* target = &samples[layout.target];
        edge_distances.push_back(samples[layout.edge_distance]);
        magnitudes.push_back(std::hypot(field[0], field[1], field[2]));
        squared_errors.push_back(std::pow(
            std::hypot(field[0] - target[0], field[1] - target[1], field[2] - target[2]), 2));
        squared_targets += std::pow(std::hypot(target[0], target[1], target[2]), 2);
      }
    }
  }

  [[nodiscard]] double relative() const {
    return std::sqrt(std::reduce(squared_errors.begin(), squared_errors.end()) / squared_targets);
  }

  std::vector<double> magnitudes;
  std::vector<double> edge_distances;
  std::vector<double> squared_errors;
  double squared_targets = 0;
};

class StreamTrainer final : public Trainer {
 public:
  StreamTrainer(const Study& study, Settings settings)
      : settings_(std::move(settings)),
        cases_(study.design().size()),
        encoding_(study, settings_.delays),
        fitter_(Network::random(encoding_.inputs(), settings_.layers, settings_.width,
                                3 * encoding_.signals, settings_.seed),
                settings_.device == "cuda"),
        layout_(fitter_.network()),
        training_(layout_.width, settings_.reservoir, Random(settings_.seed, 1)),
        held_out_(layout_.width, held_out_capacity, Random(settings_.seed, 2)),
        batch_(settings_.batch * layout_.width) {}

  void consume(const Case& job, const Snapshots& snapshots, bool held_out) override {
    store(job, snapshots, held_out ? held_out_ : training_);
    const double share =
        streamed_share * static_cast<double>(++consumed_) / static_cast<double>(cases_);
    while (!training_.rows().empty() && steps_ < share * settings_.steps) step();
  }

  LearningCurve finish(const std::function<void(double)>& report) override {
    if (training_.rows().empty())
      throw RunError("the field is zero in every case that is trained on.");
    for (const int first = steps_; steps_ < settings_.steps;) {
      step();
      report(static_cast<double>(steps_ - first) / (settings_.steps - first));
    }
    if (curve_.training.back() > 2)
      throw RunError("the training diverged. Lower its learning_rate.");
    network_ = fitter_.network();
    const Residuals residuals(*network_, held_out_.rows());
    errors_.emplace(HeldOutErrors{ErrorTable(residuals.magnitudes, residuals.squared_errors),
                                  ErrorTable(residuals.edge_distances, residuals.squared_errors)});
    return curve_;
  }

  void save(const hdf5::Object& group) const override {
    mlp::save(group, encoding_, network_.value(), errors_.value());
  }

 private:
  void store(const Case& job, const Snapshots& snapshots, Reservoir& reservoir) {
    Encoding::CaseCode code = encoding_.encode(job);
    const std::vector<double>& flux = snapshots.flux_density;
    const double size = std::sqrt(std::inner_product(flux.begin(), flux.end(), flux.begin(), 0.0) /
                                  static_cast<double>(snapshots.sites.size()));
    if (code.strength == 0 || size == 0) return;
    // The first case sets the scale, so that the targets are of order one.
    if (training_.rows().empty() && held_out_.rows().empty()) {
      encoding_.field_scale = size / code.strength;
      code.strength = size;
    }
    for (std::size_t i = 0; i < snapshots.sites.size(); ++i) {
      const std::span<float> row = reservoir.admit();
      if (row.empty()) continue;
      const Site& site = snapshots.sites[i];
      encoding_.encode(job.problem->geometry(), code, site.point, row,
                       row.subspan(layout_.envelope).first<3>());
      std::copy_n(&code.signals.at(site.first_frame * encoding_.signals), encoding_.signals,
                  &row[layout_.signals]);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        row[layout_.target + axis] = static_cast<float>(flux[3 * i + axis] / code.strength);
      }
      const double magnitude =
          std::hypot(flux[3 * i], flux[3 * i + 1], flux[3 * i + 2]) / code.strength;
      row[layout_.edge_distance] =
          static_cast<float>(encoding_.edge_distance(job.problem->geometry(), site.point));
      // Halfway between an absolute and a relative error, so that weak fields are learned too.
      row[layout_.weight] = static_cast<float>(1 / std::sqrt(magnitude + 0.1));
    }
  }

  void step() {
    const double done = (steps_ + 0.5) / settings_.steps;
    training_.draw(batch_);
    fitter_.step(batch_, settings_.learning_rate * std::min(done / warm_up_share, 1 - done));
    if (++steps_ * curve_points >= (curve_.steps.size() + 1) * settings_.steps) note_errors();
  }

  void note_errors() {
    std::vector<float> samples(curve_samples * layout_.width);
    const auto error_in = [&](Reservoir& reservoir) {
      if (reservoir.rows().empty()) return std::numeric_limits<double>::quiet_NaN();
      reservoir.draw(samples);
      return Residuals(fitter_.network(), samples).relative();
    };
    curve_.steps.push_back(steps_);
    curve_.training.push_back(error_in(training_));
    curve_.held_out.push_back(error_in(held_out_));
    if (!std::isfinite(curve_.training.back()))
      throw RunError("the training diverged. Lower its learning_rate.");
  }

  Settings settings_;
  std::size_t cases_;
  Encoding encoding_;
  Fitter fitter_;
  SampleLayout layout_;
  Reservoir training_;
  Reservoir held_out_;
  std::vector<float> batch_;
  std::size_t consumed_ = 0;
  int steps_ = 0;
  LearningCurve curve_;
  std::optional<Network> network_;
  std::optional<HeldOutErrors> errors_;
};

std::unique_ptr<Trainer> make(const Study& study, const SurrogateSettings& surrogate) {
  auto settings = std::any_cast<Settings>(surrogate.settings);
  if (settings.device == "cuda" && !Fitter::cuda_available()) {
    throw InputError(
        "{}: surrogates.{}.device: this LibTorch finds no CUDA device. Use cpu, or build "
        "against a LibTorch with CUDA.",
        study.source(), surrogate.name);
  }
  return std::make_unique<StreamTrainer>(study, std::move(settings));
}

const Registration registration("mlp", TrainerFactory{make});

}  // namespace
}  // namespace fluxloop::mlp
