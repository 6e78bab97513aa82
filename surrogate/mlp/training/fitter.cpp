#include "surrogate/mlp/training/fitter.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/from_blob.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <torch/csrc/autograd/autograd.h>

#include "surrogate/mlp/training/gradient.h"
#include "surrogate/mlp/training/optimiser.h"

namespace fluxloop::mlp {
namespace {

using at::Tensor;

Tensor wrap(std::span<const float> values) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values)});
}

long extent(std::size_t size) {
  return static_cast<long>(size);
}

Tensor activated(Activation activation, const Tensor& sums) {
  if (activation == Activation::silu) return sums * sums.sigmoid();
  return activation == Activation::tanh ? sums.tanh() : sums.relu();
}

/// The chain rule for a layer's sums, as [point][stream][neuron] with a Laplacian last.
Tensor activated_streams(Activation activation, const Tensor& sums) {
  const Tensor argument = sums.slice(1, 0, 1);
  const auto derivative = [&](const Tensor& function) {
    return torch::autograd::grad({function.sum()}, {argument}, {}, true, true).front();
  };
  const Tensor value = activated(activation, argument);
  const Tensor first = derivative(value);
  const Tensor gradients = sums.slice(1, 1, -1);
  return at::cat({value, first * gradients,
                  first * sums.slice(1, -1) + derivative(first) * gradients.square().sum(1, true)},
                 1);
}

}  // namespace

struct Fitter::State {
  State(Network start, const Settings& settings)
      : network(std::move(start)),
        fused(network),
        gradient(network.weights.size()),
        weights(wrap(network.weights).to(settings.device == "cuda" ? at::kCUDA : at::kCPU)),
        arena(weights.is_cpu() ? std::min(settings.threads, tbb::info::default_concurrency()) : 1) {
    for (std::size_t i = 0; i < network.layers(); ++i)
      optimisers.push_back(Optimiser::make(settings.optimiser, layer(weights, i)));
  }

  /// A layer's matrix, with its biases as the last row.
  [[nodiscard]] Tensor layer(const Tensor& all, std::size_t index) const {
    return all.slice(0, extent(network.offset(index)), extent(network.offset(index + 1)))
        .view({-1, extent(network.sizes[index + 1])});
  }

  [[nodiscard]] Tensor upload(std::span<const float> values) const {
    return wrap(values).to(weights.device());
  }

  [[nodiscard]] Tensor data_loss(const Tensor& leaf, const Batch& batch) const {
    const SampleLayout layout(network);
    const Tensor rows = upload(batch.samples).view({-1, extent(layout.width)});
    const auto columns = [&](std::size_t first, std::size_t count) {
      return rows.narrow(1, extent(first), extent(count));
    };
    Tensor values = columns(0, layout.inputs);
    for (std::size_t i = 0; i < network.layers(); ++i) {
      const Tensor matrix = layer(leaf, i);
      values =
          at::addmm(matrix.select(0, -1), i == 0 ? values : activated(network.activation, values),
                    matrix.slice(0, 0, -1));
    }
    const std::size_t first = layout.first_component;
    const Tensor field = (values.view({rows.size(0), extent(3 - first), -1}) *
                          columns(layout.signals, layout.signal_count).unsqueeze(1))
                             .sum(2);
    const Tensor error = field * columns(layout.envelope + first, 3 - first) -
                         columns(layout.target + first, 3 - first);
    const Tensor square = error.square().sum(1, true);
    return ((batch.squared ? square : (square + batch.smoothing * batch.smoothing).sqrt()) *
            columns(layout.weight, 1))
        .mean();
  }

  [[nodiscard]] Tensor physics_loss(const Tensor& leaf, const Collocation& collocation) const {
    Tensor values =
        upload(collocation.inputs)
            .view({-1, extent(collocation.streams.count()), extent(network.sizes.front())});
    for (std::size_t i = 0; i < network.layers(); ++i) {
      const Tensor matrix = layer(leaf, i);
      values = (i == 0 ? values : activated_streams(network.activation, values))
                   .matmul(matrix.slice(0, 0, -1));
      values = at::cat({values.slice(1, 0, 1) + matrix.select(0, -1), values.slice(1, 1)}, 1);
    }
    const long places = extent(collocation.places());
    const Tensor operators =
        upload(collocation.operators).view({places, extent(collocation.residuals), -1});
    return (operators.bmm(values.view({places, -1, 1})).flatten() + upload(collocation.sources))
        .square()
        .sum();
  }

  [[nodiscard]] Tensor differentiate(const Batch& batch) const {
    const Tensor leaf = weights.detach().requires_grad_();
    Tensor loss = batch.data_weight * data_loss(leaf, batch);
    if (batch.collocation.places() > 0) loss = loss + physics_loss(leaf, batch.collocation);
    loss.backward();
    return leaf.grad();
  }

  Network network;
  FusedGradient fused;
  std::vector<float> gradient;
  Tensor weights;  ///< On the CPU it shares the network's memory.
  tbb::task_arena arena;
  std::vector<std::unique_ptr<Optimiser>> optimisers;
};

Fitter::Fitter(Network network, const Settings& settings)
    : state_(std::make_unique<State>(std::move(network), settings)) {
  at::set_num_threads(1);
}

Fitter::~Fitter() = default;

bool Fitter::cuda_available() {
  return at::hasCUDA();
}

void Fitter::step(const Batch& batch, double learning_rate) {
  State& state = *state_;
  state.arena.execute([&] {
    if (state.weights.is_cpu()) state.fused.compute(state.network, batch, state.gradient);
    const Tensor gradient =
        state.weights.is_cpu() ? wrap(state.gradient) : state.differentiate(batch);
    tbb::parallel_for(std::size_t{0}, state.optimisers.size(), [&](std::size_t i) {
      const at::AutoDispatchBelowADInplaceOrView no_autograd;
      state.optimisers[i]->step(state.layer(state.weights, i), state.layer(gradient, i),
                                learning_rate);
    });
  });
}

void Fitter::exchange(TrainerState& state) {
  exchange_tensors(state, {state_->weights});
  for (const auto& optimiser : state_->optimisers) optimiser->exchange(state);
}

const Network& Fitter::network() {
  if (!state_->weights.is_cpu()) wrap(state_->network.weights).copy_(state_->weights);
  return state_->network;
}

std::vector<float> Fitter::autograd_gradient(const Batch& batch) {
  std::vector<float> gradient(state_->gradient.size());
  wrap(gradient).copy_(state_->differentiate(batch));
  return gradient;
}

}  // namespace fluxloop::mlp
