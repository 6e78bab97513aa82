#include "surrogate/signature/training/cnn_fit.h"

#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipole_grid.h"

namespace fluxloop::signature {
namespace {

using at::Tensor;

/// The RMS of the inputs and outputs. The network extrapolates only while tanh is nearly linear.
constexpr double signal_size = 0.03;
constexpr int epochs_per_period = 30;
constexpr int most_periods = 30;
constexpr double decay_per_period = 0.8;
/// Training stops when the loss has changed by less than `least_gain` for this many periods.
constexpr int patience = 5;
constexpr double least_gain = 0.002;
/// An epoch of a larger survey is a random part of it.
constexpr std::size_t most_probes_per_epoch = 160;
constexpr std::size_t most_probes = 4000;

Tensor tensor_of(Matrix& matrix) {
  return at::from_blob(matrix.values.data(),
                       {static_cast<long>(matrix.rows), static_cast<long>(matrix.columns)},
                       at::kDouble);
}

std::unique_ptr<Cnn> initial_network(const CnnSettings& settings, const Box& sources,
                                     const Measurement& measured, Random& random) {
  Vector3 shrink{settings.off_axis, settings.off_axis, settings.off_axis};
  const std::size_t axis = sources.axes_by_size()[2];
  shrink[axis] = 1;
  const Vector3 middle{0.5, 0.5, 0.5};
  auto network = std::make_unique<Cnn>();
  network->dipoles =
      dipole_grid({sources.at(middle - 0.5 * shrink), sources.at(middle + 0.5 * shrink)},
                  settings.dipoles, settings.off_axis > 0 ? 2 : 1);
  for (Point& dipole : network->dipoles)
    dipole[axis] = std::lerp(sources.centre()[axis], dipole[axis], settings.spacing);
  network->side = settings.kernel;
  const std::vector<double> fields = dipole_fields(network->dipoles, measured.points).values;
  network->input_scale =
      signal_size / std::sqrt(inner(fields, fields) / static_cast<double>(fields.size()));
  network->output_scale = measured.root_mean_square() / signal_size;
  network->kernels =
      Matrix(network->side * network->side * network->dipoles.size(), settings.filters);
  network->dense = Matrix(9 * network->kernels.columns, 3);
  for (Matrix* weights : {&network->kernels, &network->dense}) {
    for (double& weight : weights->values)
      weight = 0.3 * random.normal() / std::sqrt(weights->rows);
  }
  return network;
}

class RmsProp {
 public:
  explicit RmsProp(Matrix& start)
      : weights(tensor_of(start).to(at::kFloat)), squares_(weights.new_zeros(weights.sizes())) {}

  /// `gradient` is that of the misfit.
  void step(const Tensor& gradient, double l2, double learning_rate) {
    gradient.add_(weights, l2);
    squares_.mul_(0.9).addcmul_(gradient, gradient, 0.1);
    weights.addcdiv_(gradient, squares_.sqrt().add_(1e-8), -learning_rate);
  }

  Tensor weights;

 private:
  Tensor squares_;
};

}  // namespace

std::unique_ptr<Cnn> train_cnn(const CnnSettings& settings, const Box& sources,
                               const Measurement& all, int seed) {
  at::set_num_threads(1);
  const at::AutoDispatchBelowADInplaceOrView no_autograd;
  Random random(seed, 1);
  const Measurement measured = all.subset(shuffled_probes(all, seed, most_probes));
  std::unique_ptr<Cnn> network = initial_network(settings, sources, measured, random);
  const long count = std::ssize(measured.points);
  Matrix patches = network->patches(measured.points);
  Matrix flux(measured.points.size(), 3);
  flux.values = measured.flux;
  const Tensor inputs = tensor_of(patches).to(at::kFloat).view({count, -1});
  const Tensor present = tensor_of(flux).isfinite().to(at::kFloat);
  const Tensor targets = (tensor_of(flux).nan_to_num() / network->output_scale).to(at::kFloat);
  RmsProp kernels(network->kernels);
  RmsProp dense(network->dense);

  // The convolution is a product with the patches. At this size LibTorch's conv2d and autograd
  // spend most of their time on bookkeeping, so the two layers' gradients are written out.
  const auto hidden_of = [&](const Tensor& rows) {
    return rows.view({9 * rows.size(0), -1}).mm(kernels.weights).tanh_().view({rows.size(0), -1});
  };
  const auto step = [&](const Tensor& batch, double learning_rate) {
    const Tensor rows = inputs.index_select(0, batch);
    const Tensor hidden = hidden_of(rows);
    const Tensor error = targets.index_select(0, batch)
                             .addmm_(hidden, dense.weights, -1)
                             .mul_(present.index_select(0, batch));
    error.mul_(1 / (signal_size * signal_size * 3 * static_cast<double>(batch.size(0))));
    const Tensor back = error.mm(dense.weights.t());
    back.addcmul_(back * hidden, hidden, -1);
    dense.step(hidden.t().mm(error), settings.l2, learning_rate);
    kernels.step(rows.view({9 * batch.size(0), -1}).t().mm(back.view({9 * batch.size(0), -1})),
                 settings.l2, learning_rate);
  };

  std::vector<long> order(measured.points.size());
  std::iota(order.begin(), order.end(), 0);
  const long per_epoch =
      std::min<long>(count, std::max<long>(most_probes_per_epoch, settings.batch));
  const long batches = std::max(1L, std::lround(static_cast<double>(per_epoch) / settings.batch));
  const std::vector<Tensor> parts =
      at::from_blob(order.data(), {per_epoch}, at::kLong).tensor_split(batches);
  double previous = INFINITY;
  for (int period = 0, idle = 0; period < most_periods && idle < patience; ++period) {
    for (int epoch = 0; epoch < epochs_per_period; ++epoch) {
      std::ranges::shuffle(order, random.engine());
      for (const Tensor& batch : parts)
        step(batch, settings.learning_rate * std::pow(decay_per_period, period));
    }
    const auto loss =
        ((hidden_of(inputs).mm(dense.weights) - targets) * present).square().sum().item<double>();
    idle = std::abs(loss - previous) < least_gain * loss ? idle + 1 : 0;
    previous = loss;
  }
  tensor_of(network->kernels).copy_(kernels.weights);
  tensor_of(network->dense).copy_(dense.weights);
  return network;
}

}  // namespace fluxloop::signature
