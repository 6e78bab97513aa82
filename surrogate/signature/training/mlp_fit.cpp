#include <algorithm>
#include <cmath>

#include "core/registry.h"
#include "surrogate/mlp/training/fitter.h"

#include "surrogate/mlp/training/reservoir.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/mlp.h"
#include "surrogate/signature/settings.h"

namespace fluxloop::signature {
namespace {

constexpr std::size_t batch_size = 128;
constexpr double learning_rate = 0.01;

std::unique_ptr<SignatureFit> train(const MlpSettings& settings, int seed,
                                    const Measurement& measured) {
  const mlp::Settings shape{.width = settings.width, .layers = settings.layers, .seed = seed};
  auto model = std::make_unique<Mlp>(mlp::Network::random(3, 3, shape),
                                     bounding_box(measured.points), measured.root_mean_square());
  const mlp::SampleLayout layout(model->network);
  mlp::Reservoir samples(layout.width, measured.points.size(), Random(seed, 1));
  for (std::size_t probe = 0; probe < measured.points.size(); ++probe) {
    const std::span<float> row = samples.admit();
    std::ranges::copy(model->inputs(measured.points[probe]), row.begin());
    row[layout.signals] = row[layout.weight] = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double value = measured.flux[3 * probe + axis];
      if (std::isnan(value)) continue;
      row[layout.envelope + axis] = 1;
      row[layout.target + axis] = static_cast<float>(value / model->field_scale);
    }
  }
  mlp::Fitter fitter(model->network, shape);
  mlp::Batch batch{std::vector<float>(batch_size * layout.width)};
  for (int step = 0; step < settings.steps; ++step) {
    samples.draw(batch.samples);
    fitter.step(batch, learning_rate * (settings.steps - step) / settings.steps);
  }
  model->network = fitter.network();
  return model;
}

FitOutcome fit(const FitRequest& request) {
  const auto settings = std::any_cast<MlpSettings>(request.settings);
  return fit_and_cross_validate(
      request, [&](const Measurement& part) { return train(settings, request.seed, part); });
}

const Registration registration("mlp", SignatureFitter{fit});

}  // namespace
}  // namespace fluxloop::signature
