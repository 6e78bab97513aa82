#include "surrogate/mlp/forward_pass.h"

#include <algorithm>

namespace fluxloop::mlp {

PackedNetwork::PackedNetwork(const Network& network) : activation(network.activation) {
  for (std::size_t layer = 0; layer < network.layers(); ++layer)
    layers.emplace_back(network.sizes[layer] + 1, network.sizes[layer + 1]);
  update(network);
}

void PackedNetwork::update(const Network& network) {
  const float* next = network.weights.data();
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const std::size_t width = network.sizes[layer + 1];
    for (std::size_t row = 0; row <= network.sizes[layer]; ++row, next += width)
      std::copy_n(next, width, layers[layer].row(row));
  }
}

ForwardPass::ForwardPass(const PackedNetwork& network, std::size_t rows, Streams most)
    : outputs_(rows, network.layers.back().columns()) {
  for (std::size_t layer = 0; layer + 1 < network.layers.size(); ++layer) {
    const std::size_t width = network.layers[layer].columns();
    hidden_.push_back(
        {{rows, width}, {rows, width}, {most.laplacian ? 2 * rows / most.count() : 0, width}});
  }
}

MatrixView<const float> ForwardPass::run(const PackedNetwork& network,
                                         MatrixView<const float> inputs, Streams streams) {
  for (std::size_t layer = 0; layer < hidden_.size(); ++layer) {
    const Matrix& weights = network.layers[layer];
    multiply(inputs, weights, hidden_[layer].sums);
    activate(network.activation, streams, inputs.rows / streams.count(),
             weights.row(inputs.columns), hidden_[layer]);
    inputs = hidden_[layer].values.top(inputs.rows);
  }
  multiply(inputs, network.layers.back(), outputs_);
  const float* biases = network.layers.back().row(inputs.columns);
  for (std::size_t row = 0; row < inputs.rows; row += streams.count()) {
    for (std::size_t i = 0; i < outputs_.columns(); ++i) outputs_.row(row)[i] += biases[i];
  }
  return outputs_.top(inputs.rows);
}

}  // namespace fluxloop::mlp
