#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <string>

#include "core/trainer_state.h"

namespace fluxloop::mlp {

/// The state of an optimiser for one matrix of weights.
class Optimiser {
 public:
  /// "adam" or "soap".
  [[nodiscard]] static std::unique_ptr<Optimiser> make(const std::string& name,
                                                       const at::Tensor& weights);
  virtual ~Optimiser() = default;
  virtual void step(const at::Tensor& weights, const at::Tensor& gradient,
                    double learning_rate) = 0;
  virtual void exchange(TrainerState& state) = 0;
};

/// For tensors of floats, on any device. They keep their shapes.
void exchange_tensors(TrainerState& state, std::initializer_list<at::Tensor> tensors);

}  // namespace fluxloop::mlp
