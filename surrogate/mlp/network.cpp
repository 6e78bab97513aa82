#include "surrogate/mlp/network.h"

#include <algorithm>

#include "surrogate/mlp/activation.h"

namespace fluxloop::mlp {

Network::Network(std::vector<std::size_t> layer_sizes)
    : sizes(std::move(layer_sizes)), weights(offset(layers())) {}

std::size_t Network::offset(std::size_t layer) const {
  std::size_t sum = 0;
  for (std::size_t i = 0; i < layer; ++i) sum += (sizes[i] + 1) * sizes[i + 1];
  return sum;
}

ForwardPass::ForwardPass(const Network& network) {
  for (const std::size_t size : std::span(network.sizes).subspan(1))
    values_.emplace_back(tile * size);
  slopes_ = values_;
}

MatrixView<float> ForwardPass::run(const Network& network, MatrixView<const float> inputs) {
  MatrixView<float> out;
  for (std::size_t layer = 0; layer < network.layers(); ++layer) {
    out = {values_[layer].data(), inputs.rows, network.sizes[layer + 1]};
    const float* biases = network.biases(network.weights.data(), layer).data;
    for (std::size_t row = 0; row < out.rows; ++row)
      std::copy_n(biases, out.columns, out.data + row * out.columns);
    multiply(inputs, network.matrix(network.weights.data(), layer), out, 1);
    if (layer + 1 < network.layers()) silu(out.data, slopes_[layer].data(), out.rows * out.columns);
    inputs = {out.data, out.rows, out.columns};
  }
  return out;
}

}  // namespace fluxloop::mlp
