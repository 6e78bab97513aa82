#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <string>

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
};

}  // namespace fluxloop::mlp
