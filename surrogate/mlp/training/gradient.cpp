#include "surrogate/mlp/training/gradient.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "surrogate/mlp/encoding.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t most_shards = 8;
constexpr std::size_t tiles_per_shard = 2;

}  // namespace

FusedGradient::FusedGradient(const Network& network) : layout_(network), packed_(network) {
  for (std::size_t layer = 0; layer < network.layers(); ++layer)
    transposes_.emplace_back(network.sizes[layer + 1], network.sizes[layer]);
}

void FusedGradient::plan(const Network& network, const Batch& batch) {
  const auto cut = [&](bool labelled, std::size_t count, std::size_t size) {
    for (std::size_t first = 0; first < count; first += size)
      tiles_.push_back({labelled, first, std::min(size, count - first)});
  };
  const Collocation& collocation = batch.collocation;
  const std::size_t rows = std::max(ForwardPass::tile, collocation.rows());
  cut(true, batch.samples.size() / layout_.width, ForwardPass::tile);
  if (collocation.places() > 0) cut(false, collocation.places(), rows / collocation.rows());

  Workspace work{ForwardPass(packed_, rows, collocation.streams)};
  for (const Matrix& layer : packed_.layers) work.adjoints.emplace_back(rows, layer.columns());
  work.outputs.resize(collocation.rows() * network.sizes.back());
  work.pulls.resize(work.outputs.size());
  workspaces_.assign(tbb::this_task_arena::max_concurrency(), work);
  shards_.assign(std::min(tiles_.size(),
                          std::clamp<std::size_t>(tiles_.size() / tiles_per_shard, 2, most_shards)),
                 packed_.layers);
}

void FusedGradient::seed_samples(const Batch& batch, const Tile& tile,
                                 MatrixView<const float> outputs, Matrix& adjoints) const {
  const float share = batch.data_weight * static_cast<float>(layout_.width) /
                      static_cast<float>(batch.samples.size());
  for (std::size_t row = 0; row < tile.count; ++row) {
    const float* sample = &batch.samples[(tile.first + row) * layout_.width];
    const std::span signals(sample + layout_.signals, layout_.signal_count);
    std::array<float, 3> error = combine(outputs.data + row * outputs.stride, signals,
                                         sample + layout_.envelope, layout_.first_component);
    float square = batch.smoothing * batch.smoothing;
    for (std::size_t i = layout_.first_component; i < 3; ++i) {
      error[i] -= sample[layout_.target + i];
      square += error[i] * error[i];
    }
    const float factor =
        share * sample[layout_.weight] * (batch.squared ? 2 : 1 / std::sqrt(square));
    float* adjoint = adjoints.row(row);
    for (std::size_t i = layout_.first_component; i < 3; ++i) {
      const float slope = factor * error[i] * sample[layout_.envelope + i];
      for (const float signal : signals) *adjoint++ = slope * signal;
    }
  }
}

void FusedGradient::seed_places(const Collocation& collocation, const Tile& tile,
                                MatrixView<const float> outputs, Workspace& work) {
  const std::size_t rows = collocation.rows();
  const Eigen::Index size = std::ssize(work.outputs);
  const Eigen::Map<const Eigen::VectorXf> values(work.outputs.data(), size);
  Eigen::Map<Eigen::VectorXf> pulls(work.pulls.data(), size);
  for (std::size_t place = 0; place < tile.count; ++place) {
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(outputs.data + (place * rows + row) * outputs.stride, outputs.columns,
                  &work.outputs[row * outputs.columns]);
    }
    pulls.setZero();
    for (std::size_t i = 0; i < collocation.residuals; ++i) {
      const std::size_t residual = (tile.first + place) * collocation.residuals + i;
      const Eigen::Map<const Eigen::VectorXf> weights(&collocation.operators[residual * size],
                                                      size);
      pulls += 2 * (weights.dot(values) + collocation.sources[residual]) * weights;
    }
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(&work.pulls[row * outputs.columns], outputs.columns,
                  work.adjoints.back().row(place * rows + row));
    }
  }
}

void FusedGradient::add_tile(const Batch& batch, const Tile& tile, bool is_first, Workspace& work,
                             std::vector<Matrix>& sums) const {
  const Collocation& collocation = batch.collocation;
  const Streams streams = tile.labelled ? Streams{} : collocation.streams;
  const MatrixView inputs =
      tile.labelled
          ? MatrixView{&batch.samples[tile.first * layout_.width], tile.count, layout_.inputs,
                       layout_.width}
          : MatrixView{&collocation.inputs[tile.first * collocation.rows() * layout_.inputs],
                       tile.count * collocation.rows(), layout_.inputs};
  const auto outputs = work.forward.run(packed_, inputs, streams);
  tile.labelled ? seed_samples(batch, tile, outputs, work.adjoints.back())
                : seed_places(collocation, tile, outputs, work);

  for (std::size_t layer = sums.size(); layer-- > 0;) {
    Matrix& adjoints = work.adjoints[layer];
    const auto below = layer == 0 ? inputs : work.forward.layer(layer - 1).values.top(inputs.rows);
    float* biases = sums[layer].row(below.columns);
    if (is_first) std::fill_n(biases, adjoints.columns(), 0.0F);
    if (layer + 1 < sums.size()) {
      differentiate_activation(streams, inputs.rows / streams.count(), work.forward.layer(layer),
                               adjoints, biases);
    } else {
      for (std::size_t row = 0; row < inputs.rows; row += streams.count()) {
        for (std::size_t i = 0; i < adjoints.columns(); ++i) biases[i] += adjoints.row(row)[i];
      }
    }
    multiply(below.t(), adjoints, sums[layer], !is_first);
    if (layer > 0)
      multiply(adjoints.top(inputs.rows), transposes_[layer], work.adjoints[layer - 1]);
  }
}

void FusedGradient::compute(const Network& network, const Batch& batch, std::span<float> gradient) {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto view = [](Matrix& matrix, std::size_t rows) {
    return Eigen::Map<Rows, 0, Eigen::OuterStride<>>(matrix.row(0), static_cast<Eigen::Index>(rows),
                                                     static_cast<Eigen::Index>(matrix.columns()),
                                                     static_cast<Eigen::Index>(matrix.stride()));
  };
  if (tiles_.empty()) plan(network, batch);
  packed_.update(network);
  tbb::parallel_for(std::size_t{1}, network.layers(), [&](std::size_t layer) {
    view(transposes_[layer], network.sizes[layer + 1]) =
        view(packed_.layers[layer], network.sizes[layer]).transpose();
  });
  tbb::parallel_for(std::size_t{0}, shards_.size(), [&](std::size_t shard) {
    for (std::size_t tile = shard; tile < tiles_.size(); tile += shards_.size()) {
      add_tile(batch, tiles_[tile], tile == shard,
               workspaces_[tbb::this_task_arena::current_thread_index()], shards_[shard]);
    }
  });
  tbb::parallel_for(std::size_t{0}, network.layers(), [&](std::size_t layer) {
    const std::size_t rows = network.sizes[layer] + 1;
    const auto first = view(shards_[0][layer], rows);
    Eigen::Map<Rows> sum(&gradient[network.offset(layer)], first.rows(), first.cols());
    sum = first;
    for (auto& shard : std::span(shards_).subspan(1)) sum += view(shard[layer], rows);
  });
}

}  // namespace fluxloop::mlp
