#pragma once

#include <vector>

#include "core/hdf5.h"
#include "surrogate/mlp/settings.h"

namespace fluxloop::mlp {

/// Fully connected layers with an activation between them.
struct Network {
  /// All weights are zero.
  explicit Network(std::vector<std::size_t> layer_sizes, Activation kind = Activation::silu);
  /// With the settings' hidden layers, and seeded weights.
  [[nodiscard]] static Network random(std::size_t inputs, std::size_t outputs,
                                      const Settings& settings);
  /// Reads what `save` wrote, which must have these numbers of inputs and outputs.
  [[nodiscard]] static Network load(const hdf5::Object& group, std::size_t inputs,
                                    std::size_t outputs);
  void save(const hdf5::Object& group) const;

  [[nodiscard]] std::size_t layers() const { return sizes.size() - 1; }
  /// Where a layer starts among the weights; for `layers()`, how many there are.
  [[nodiscard]] std::size_t offset(std::size_t layer) const;

  std::vector<std::size_t> sizes;  ///< The inputs, each hidden layer, the outputs.
  Activation activation;
  /// Each layer's matrix [input][output], with its biases as one more row.
  std::vector<float> weights;
};

}  // namespace fluxloop::mlp
