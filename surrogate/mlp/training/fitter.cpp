#include "surrogate/mlp/training/fitter.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

#include "core/error.h"
#include "surrogate/mlp/training/gradient.h"

namespace fluxloop::mlp {
namespace {

using at::Tensor;

constexpr double momentum_decay = 0.95;
constexpr double variance_decay = 0.99;
constexpr double covariance_decay = 0.99;
constexpr double weight_decay = 0.003;  // It smooths the network between the parameters' values.
constexpr long steps_per_basis = 40;

/// The optimiser's state for one matrix.
class Soap {
 public:
  explicit Soap(const Tensor& weights)
      : momentum_(at::zeros_like(weights)),
        variance_(at::zeros_like(weights)),
        left_(at::zeros({weights.size(0), weights.size(0)}, weights.options())),
        right_(at::zeros({weights.size(1), weights.size(1)}, weights.options())),
        left_basis_(at::eye(weights.size(0), weights.options())),
        right_basis_(at::eye(weights.size(1), weights.options())) {}

  void step(const Tensor& weights, const Tensor& gradient, double learning_rate) {
    left_.addmm_(gradient, gradient.t(), covariance_decay, 1 - covariance_decay);
    right_.addmm_(gradient.t(), gradient, covariance_decay, 1 - covariance_decay);
    if (steps_ < steps_per_basis / 4 || steps_ % steps_per_basis == 0) renew_bases();
    const auto count = static_cast<double>(++steps_);

    const Tensor rotated = left_basis_.t().mm(gradient).mm(right_basis_);
    momentum_.mul_(momentum_decay).add_(rotated, 1 - momentum_decay);
    variance_.mul_(variance_decay).addcmul_(rotated, rotated, 1 - variance_decay);

    const double unbiased =
        std::sqrt(1 - std::pow(variance_decay, count)) / (1 - std::pow(momentum_decay, count));
    // Just after the bases turn, a variance can be far too small for the momentum that it meets.
    const Tensor direction =
        (momentum_ / variance_.sqrt().add_(1e-8)).clamp_(-1 / unbiased, 1 / unbiased);
    weights.addmm_(left_basis_.mm(direction), right_basis_.t(), 1 - weight_decay * learning_rate,
                   -learning_rate * unbiased);
  }

 private:
  /// The variances stay with the eigenvalues' ranks, and the momentum is carried over.
  void renew_bases() {
    const Tensor momentum = left_basis_.mm(momentum_).mm(right_basis_.t());
    left_basis_ = eigenvectors(left_);
    right_basis_ = eigenvectors(right_);
    momentum_ = left_basis_.t().mm(momentum).mm(right_basis_);
  }

  /// Such small problems are solved faster on the CPU, and more surely in double precision.
  static Tensor eigenvectors(const Tensor& matrix) {
    const Tensor on_cpu = matrix.to(at::kCPU, at::kDouble);
    if (!std::isfinite(on_cpu.sum().item<double>()))
      throw RunError("the training diverged. Lower its learning_rate.");
    return std::get<1>(at::linalg_eigh(on_cpu)).to(matrix.options()).contiguous();
  }

  Tensor momentum_;
  Tensor variance_;
  Tensor left_;
  Tensor right_;
  Tensor left_basis_;
  Tensor right_basis_;
  long steps_ = 0;
};

Tensor wrap(std::span<const float> values) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values)});
}

}  // namespace

struct Fitter::State {
  State(Network start, bool on_cuda)
      : network(std::move(start)),
        fused(network),
        gradient(network.weights.size()),
        weights(wrap(network.weights).to(on_cuda ? at::kCUDA : at::kCPU)) {
    for (std::size_t i = 0; i < network.layers(); ++i) optimisers.emplace_back(layer(weights, i));
  }

  /// A layer's matrix, with its biases as the last row.
  [[nodiscard]] Tensor layer(const Tensor& all, std::size_t index) const {
    const auto at_layer = [this](std::size_t i) { return static_cast<long>(network.offset(i)); };
    return all.slice(0, at_layer(index), at_layer(index + 1))
        .view({-1, static_cast<long>(network.sizes[index + 1])});
  }

  [[nodiscard]] Tensor differentiate(std::span<const float> samples) const {
    const SampleLayout layout(network);
    const Tensor rows =
        wrap(samples).view({-1, static_cast<long>(layout.width)}).to(weights.device());
    const auto columns = [&](std::size_t first, std::size_t count) {
      return rows.narrow(1, static_cast<long>(first), static_cast<long>(count));
    };
    const Tensor leaf = weights.detach().requires_grad_();
    Tensor values = columns(0, layout.inputs);
    for (std::size_t i = 0; i < network.layers(); ++i) {
      const Tensor matrix = layer(leaf, i);
      values = at::addmm(matrix.select(0, -1), i == 0 ? values : at::silu(values),
                         matrix.slice(0, 0, -1));
    }
    const Tensor field = (values.view({rows.size(0), 3, -1}) *
                          columns(layout.signals, layout.signal_count).unsqueeze(1))
                             .sum(2);
    const Tensor error = field * columns(layout.envelope, 3) - columns(layout.target, 3);
    const Tensor norm = (error.square().sum(1, true) + loss_smoothing * loss_smoothing).sqrt();
    (norm * columns(layout.weight, 1)).mean().backward();
    return leaf.grad();
  }

  Network network;
  FusedGradient fused;
  std::vector<float> gradient;
  Tensor weights;  ///< On the CPU it shares the network's memory.
  std::vector<Soap> optimisers;
};

Fitter::Fitter(Network network, bool on_cuda)
    : state_(std::make_unique<State>(std::move(network), on_cuda)) {
  at::set_num_threads(1);
}

Fitter::~Fitter() = default;

bool Fitter::cuda_available() {
  return at::hasCUDA();
}

void Fitter::step(std::span<const float> samples, double learning_rate) {
  State& state = *state_;
  if (state.weights.is_cpu()) state.fused.compute(state.network, samples, state.gradient);
  const Tensor gradient =
      state.weights.is_cpu() ? wrap(state.gradient) : state.differentiate(samples);
  const at::AutoDispatchBelowADInplaceOrView no_autograd;
  for (std::size_t i = 0; i < state.optimisers.size(); ++i) {
    state.optimisers[i].step(state.layer(state.weights, i), state.layer(gradient, i),
                             learning_rate);
  }
}

const Network& Fitter::network() {
  if (!state_->weights.is_cpu()) wrap(state_->network.weights).copy_(state_->weights);
  return state_->network;
}

std::vector<float> Fitter::autograd_gradient(std::span<const float> samples) {
  std::vector<float> gradient(state_->gradient.size());
  wrap(gradient).copy_(state_->differentiate(samples));
  return gradient;
}

}  // namespace fluxloop::mlp
