#include "surrogate/mlp/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace fluxloop::mlp {

Network::Network(std::vector<std::size_t> layer_sizes, Activation kind)
    : sizes(std::move(layer_sizes)), activation(kind), weights(offset(layers())) {}

Network Network::random(std::size_t inputs, std::size_t outputs, const Settings& settings) {
  std::vector<std::size_t> sizes(settings.layers + 2, settings.width);
  sizes.front() = inputs;
  sizes.back() = outputs;
  Network network(sizes, settings.activation);
  Random random(settings.seed, 0);
  for (std::size_t layer = 0; layer < network.layers(); ++layer) {
    const auto fan_in = static_cast<double>(sizes[layer]);
    const double bound = std::sqrt(6 / (fan_in + static_cast<double>(sizes[layer + 1])));
    const double deviation = (layer + 1 < network.layers() ? 1.4 : 0.1) / std::sqrt(fan_in);
    for (float& weight : std::span(network.weights)
                             .subspan(network.offset(layer), sizes[layer] * sizes[layer + 1])) {
      weight = static_cast<float>(settings.initialisation == "xavier"
                                      ? bound * (2 * random.uniform() - 1)
                                      : deviation * random.normal());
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
  // Format 1 knows only the first.
  const auto names =
      group.has("activation") ? group.read_texts("activation") : std::vector{activation_names[0]};
  const auto activation = std::ranges::find_first_of(activation_names, names);
  if (activation == activation_names.end()) group.fail();
  Network network(sizes, static_cast<Activation>(activation - activation_names.begin()));
  network.weights.assign(weights.begin(), weights.end());
  return network;
}

void Network::save(const hdf5::Object& group) const {
  group.set("layers", static_cast<int>(layers()));
  group.write("activation",
              std::span(activation_names).subspan(static_cast<std::size_t>(activation), 1));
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

}  // namespace fluxloop::mlp
