#include "surrogate/mlp/training/gradient.h"

#include <algorithm>
#include <cmath>

#include "surrogate/mlp/activation.h"
#include "surrogate/mlp/encoding.h"

namespace fluxloop::mlp {

FusedGradient::FusedGradient(const Network& network)
    : layout_(network),
      forward_(network),
      delta_(ForwardPass::tile * std::ranges::max(network.sizes)),
      next_delta_(delta_.size()) {}

void FusedGradient::seed(MatrixView<float> outputs, const float* samples, float share) {
  float* delta = delta_.data();
  for (std::size_t row = 0; row < outputs.rows; ++row) {
    const float* sample = samples + row * layout_.width;
    const std::span signals(sample + layout_.signals, layout_.signal_count);
    std::array<float, 3> error =
        combine(outputs.data + row * outputs.stride, signals, sample + layout_.envelope);
    float square = loss_smoothing * loss_smoothing;
    for (std::size_t i = 0; i < 3; ++i) {
      error[i] -= sample[layout_.target + i];
      square += error[i] * error[i];
    }
    const float factor = share * sample[layout_.weight] / std::sqrt(square);
    for (std::size_t i = 0; i < 3; ++i) {
      const float slope = factor * error[i] * sample[layout_.envelope + i];
      for (const float signal : signals) *delta++ = slope * signal;
    }
  }
}

void FusedGradient::compute(const Network& network, std::span<const float> samples,
                            std::span<float> gradient) {
  std::ranges::fill(gradient, 0.0F);
  const std::size_t count = samples.size() / layout_.width;
  for (std::size_t start = 0; start < count; start += ForwardPass::tile) {
    const std::size_t rows = std::min(ForwardPass::tile, count - start);
    const MatrixView inputs{&samples[start * layout_.width], rows, layout_.inputs, layout_.width};
    seed(forward_.run(network, inputs), inputs.data, 1 / static_cast<float>(count));
    for (std::size_t layer = network.layers(); layer-- > 0;) {
      const MatrixView delta{delta_.data(), rows, network.sizes[layer + 1]};
      const auto below =
          layer == 0 ? inputs : MatrixView{forward_.values(layer - 1), rows, network.sizes[layer]};
      multiply(below.t(), delta, network.matrix(gradient.data(), layer), 1);
      float* biases = network.biases(gradient.data(), layer).data;
      for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t i = 0; i < delta.columns; ++i)
          biases[i] += delta.data[row * delta.columns + i];
      }
      if (layer == 0) break;
      multiply(delta, network.matrix(network.weights.data(), layer).t(),
               MatrixView{next_delta_.data(), rows, below.columns});
      scale_by(next_delta_.data(), forward_.slopes(layer - 1), rows * below.columns);
      std::swap(delta_, next_delta_);
    }
  }
}

}  // namespace fluxloop::mlp
