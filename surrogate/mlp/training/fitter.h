#pragma once

#include <memory>
#include <span>
#include <vector>

#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

/// Holds a network's weights in LibTorch and improves them with SOAP: Adam in the eigenbasis of
/// Shampoo's preconditioner. Samples are rows in the `SampleLayout` of the network.
class Fitter {
 public:
  Fitter(Network network, bool on_cuda);
  ~Fitter();
  Fitter(const Fitter&) = delete;
  Fitter& operator=(const Fitter&) = delete;

  [[nodiscard]] static bool cuda_available();

  void step(std::span<const float> samples, double learning_rate);
  /// With the weights as they are now.
  [[nodiscard]] const Network& network();
  /// The loss's gradient by automatic differentiation, which is how a step finds it on a GPU.
  [[nodiscard]] std::vector<float> autograd_gradient(std::span<const float> samples);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fluxloop::mlp
