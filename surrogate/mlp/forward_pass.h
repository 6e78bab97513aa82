#pragma once

#include <vector>

#include "surrogate/mlp/activation.h"
#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

/// A copy of a network's weights in the layout that the products read.
struct PackedNetwork {
  explicit PackedNetwork(const Network& network);
  /// Copies the weights of a network of the same shape.
  void update(const Network& network);

  Activation activation;
  std::vector<Matrix> layers;  ///< [input][output], with the biases as the last row.
};

/// Carries values and their derivatives through a network, as one stacked product for each layer,
/// on a tile of points that is small enough to stay in the cache. It keeps what the gradient needs.
class ForwardPass {
 public:
  static constexpr std::size_t tile = 128;

  /// With room for this many rows.
  explicit ForwardPass(const PackedNetwork& network, std::size_t rows = tile, Streams most = {});

  /// `inputs` has a row for each stream of each point. The outputs last until the next call.
  MatrixView<const float> run(const PackedNetwork& network, MatrixView<const float> inputs,
                              Streams streams = {});

  /// What a hidden layer held in the last run.
  [[nodiscard]] const LayerState& layer(std::size_t index) const { return hidden_[index]; }

 private:
  std::vector<LayerState> hidden_;
  Matrix outputs_;
};

}  // namespace fluxloop::mlp
