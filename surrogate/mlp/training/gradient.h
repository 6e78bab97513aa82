#pragma once

#include <span>
#include <vector>

#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

/// Where the parts of a labelled point lie in its row of floats. The network's inputs come first.
struct SampleLayout {
  explicit SampleLayout(const Network& network)
      : inputs(network.sizes.front()), signal_count(network.sizes.back() / 3) {}

  std::size_t inputs;
  std::size_t signal_count;
  std::size_t signals = inputs;
  std::size_t envelope = signals + signal_count;
  std::size_t target = envelope + 3;
  std::size_t weight = target + 3;
  std::size_t edge_distance = weight + 1;  ///< For the error estimate; no part of the loss.
  std::size_t width = edge_distance + 1;
};

/// The loss is the mean of weight * sqrt(|error|^2 + smoothing^2). Unlike the squared error it does
/// not let the strong fields at the edges crowd out the weak ones.
inline constexpr float loss_smoothing = 1e-3F;

/// The loss's gradient on a CPU, in one pass over each tile of points and with no allocation.
class FusedGradient {
 public:
  explicit FusedGradient(const Network& network);

  /// `gradient` is laid out as the network's weights are.
  void compute(const Network& network, std::span<const float> samples, std::span<float> gradient);

 private:
  void seed(MatrixView<float> outputs, const float* samples, float share);

  SampleLayout layout_;
  ForwardPass forward_;
  std::vector<float> delta_;
  std::vector<float> next_delta_;
};

}  // namespace fluxloop::mlp
