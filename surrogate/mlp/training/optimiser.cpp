#include "surrogate/mlp/training/optimiser.h"

#include <ATen/ops/addmm.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/sqrt.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace fluxloop::mlp {
namespace {

using at::Tensor;

/// Adam's running means of a gradient and of its square.
struct Moments {
  Moments(const Tensor& weights, double first, double second)
      : first_decay(first),
        second_decay(second),
        mean(at::zeros_like(weights)),
        square(at::zeros_like(weights)),
        root(at::zeros_like(weights)) {}

  /// Leaves the square's root in `root`, and returns the factor that frees mean / root of the bias
  /// from starting at zero.
  double add(const Tensor& gradient) {
    const auto count = static_cast<double>(++steps);
    const double root_bias = std::sqrt(1 - std::pow(second_decay, count));
    mean.lerp_(gradient, 1 - first_decay);
    square.mul_(second_decay).addcmul_(gradient, gradient, 1 - second_decay);
    at::sqrt_out(root, square).add_(1e-8 * root_bias);
    return root_bias / (1 - std::pow(first_decay, count));
  }

  void exchange(TrainerState& state) {
    exchange_tensors(state, {mean, square});
    state(steps);
  }

  double first_decay;
  double second_decay;
  Tensor mean;
  Tensor square;
  Tensor root;
  long steps = 0;
};

class Adam final : public Optimiser {
 public:
  explicit Adam(const Tensor& weights) : moments_(weights, 0.9, 0.999) {}

  void step(const Tensor& weights, const Tensor& gradient, double learning_rate) override {
    const double unbiased = moments_.add(gradient);
    weights.addcdiv_(moments_.mean, moments_.root, -learning_rate * unbiased);
  }

  void exchange(TrainerState& state) override { moments_.exchange(state); }

 private:
  Moments moments_;
};

/// Adam in the eigenbasis of Shampoo's preconditioner.
class Soap final : public Optimiser {
 public:
  explicit Soap(const Tensor& weights)
      : moments_(weights, 0.95, 0.99),
        left_(at::zeros({weights.size(0), weights.size(0)}, weights.options())),
        right_(at::zeros({weights.size(1), weights.size(1)}, weights.options())),
        left_basis_(at::eye(weights.size(0), weights.options())),
        right_basis_(at::eye(weights.size(1), weights.options())),
        half_turned_(at::zeros_like(weights)),
        turned_(at::zeros_like(weights)) {}

  void step(const Tensor& weights, const Tensor& gradient, double learning_rate) override {
    const long steps = moments_.steps;
    if (steps < first_steps || steps % steps_per_sample == 0) {
      left_.addmm_(gradient, gradient.t(), covariance_decay, 1 - covariance_decay);
      right_.addmm_(gradient.t(), gradient, covariance_decay, 1 - covariance_decay);
    }
    if (steps >= next_basis_) {
      renew_bases();
      next_basis_ = steps + std::min(steps / 4 + 1, most_steps_per_basis);
    }
    at::mm_out(turned_, at::mm_out(half_turned_, left_basis_.t(), gradient), right_basis_);
    const double unbiased = moments_.add(turned_);
    // Just after the bases turn, a variance can be far too small for the momentum that it meets.
    turned_.copy_(moments_.mean).div_(moments_.root).clamp_(-1 / unbiased, 1 / unbiased);
    weights.addmm_(at::mm_out(half_turned_, left_basis_, turned_), right_basis_.t(),
                   1 - weight_decay * learning_rate, -learning_rate * unbiased);
  }

  void exchange(TrainerState& state) override {
    moments_.exchange(state);
    exchange_tensors(state, {left_, right_, left_basis_, right_basis_});
    state(next_basis_);
  }

 private:
  static constexpr double covariance_decay = 0.99;
  static constexpr double weight_decay =
      0.003;  // It smooths the network between the parameters' values.
  static constexpr long first_steps = 40;
  static constexpr long steps_per_sample = 2;
  static constexpr long most_steps_per_basis = 40;

  /// The variances stay with the eigenvalues' ranks, and the momentum is carried over.
  void renew_bases() {
    const Tensor momentum = left_basis_.mm(moments_.mean).mm(right_basis_.t());
    left_basis_ = eigenvectors(left_);
    right_basis_ = eigenvectors(right_);
    moments_.mean = left_basis_.t().mm(momentum).mm(right_basis_);
  }

  /// Such small problems are solved faster on the CPU, and more surely in double precision.
  static Tensor eigenvectors(const Tensor& matrix) {
    const Tensor on_cpu = matrix.to(at::kCPU, at::kDouble);
    // LAPACK would fail on it. Passing it on makes the weights NaN, which the trainer notices.
    if (!std::isfinite(on_cpu.sum().item<double>())) return matrix.clone();
    return std::get<1>(at::linalg_eigh(on_cpu)).to(matrix.options()).contiguous();
  }

  Moments moments_;
  Tensor left_;
  Tensor right_;
  Tensor left_basis_;
  Tensor right_basis_;
  Tensor half_turned_;
  Tensor turned_;
  long next_basis_ = 0;
};

}  // namespace

void exchange_tensors(TrainerState& state, std::initializer_list<Tensor> tensors) {
  for (const Tensor& tensor : tensors) {
    const Tensor host = tensor.cpu().contiguous();
    state(std::span(host.data_ptr<float>(), host.numel()));
    if (state.restoring()) tensor.copy_(host);
  }
}

std::unique_ptr<Optimiser> Optimiser::make(const std::string& name, const Tensor& weights) {
  if (name == "adam") return std::make_unique<Adam>(weights);
  return std::make_unique<Soap>(weights);
}

}  // namespace fluxloop::mlp
