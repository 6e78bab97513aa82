#include "surrogate/mlp/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "surrogate/mlp/activation.h"

namespace fluxloop::mlp {

Network::Network(std::vector<std::size_t> layer_sizes)
    : sizes(std::move(layer_sizes)), weights(offset(layers())) {}

Network Network::random(std::size_t inputs, std::size_t hidden_layers, std::size_t width,
                        std::size_t outputs, int seed) {
  std::vector<std::size_t> sizes(hidden_layers + 2, width);
  sizes.front() = inputs;
  sizes.back() = outputs;
  Network network(sizes);
  Random random(seed, 0);
  for (std::size_t layer = 0; layer < network.layers(); ++layer) {
    const auto matrix = network.matrix(network.weights.data(), layer);
    const double gain = layer + 1 < network.layers() ? 1.4 : 0.1;
    for (float& weight : std::span(matrix.data, matrix.rows * matrix.columns)) {
      weight = static_cast<float>(gain * random.normal() / std::sqrt(matrix.rows));
    }
  }
  return network;
}

Network Network::load(const hdf5::Object& group, std::size_t inputs, std::size_t outputs) {
  std::vector<std::size_t> sizes{inputs};
  std::vector<double> weights;
  for (int layer = 0; layer < group.integer("layers"); ++layer) {
    const std::string path = fmt::format("layer_{}", layer);
    const hdf5::Shape shape = group.child(path).shape();
    if (shape.size() != 2 || shape[0] != sizes.back() + 1) group.fail();
    sizes.push_back(shape[1]);
    const std::vector<double> values = group.read(path);
    weights.insert(weights.end(), values.begin(), values.end());
  }
  if (weights.empty() || sizes.back() != outputs ||
      !std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) {
    group.fail();
  }
  Network network(sizes);
  network.weights.assign(weights.begin(), weights.end());
  return network;
}

void Network::save(const hdf5::Object& group) const {
  group.set("layers", static_cast<int>(layers()));
  for (std::size_t layer = 0; layer < layers(); ++layer) {
    const auto own = std::span(weights).first(offset(layer + 1)).subspan(offset(layer));
    group.write(fmt::format("layer_{}", layer), std::vector<double>(own.begin(), own.end()),
                {sizes[layer] + 1, sizes[layer + 1]}, hdf5::Type::float32);
  }
}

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
