#pragma once

#include <memory>
#include <vector>

#include "core/trainer_state.h"
#include "surrogate/mlp/training/batch.h"

namespace fluxloop::mlp {

/// Holds a network's weights in LibTorch, and improves them with the settings' optimiser.
class Fitter {
 public:
  Fitter(Network network, const Settings& settings);
  ~Fitter();
  Fitter(const Fitter&) = delete;
  Fitter& operator=(const Fitter&) = delete;

  [[nodiscard]] static bool cuda_available();

  /// Every batch must have the first one's shape. Weights that diverge become NaN or infinite.
  void step(const Batch& batch, double learning_rate);
  /// The weights, and all that the optimiser remembers.
  void exchange(TrainerState& state);
  /// With the weights as they are now.
  [[nodiscard]] const Network& network();
  /// The loss's gradient by automatic differentiation, which is how a step finds it on a GPU.
  [[nodiscard]] std::vector<float> autograd_gradient(const Batch& batch);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fluxloop::mlp
