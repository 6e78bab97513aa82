#include "surrogate/mlp/evaluator.h"

namespace fluxloop::mlp {
namespace {

constexpr Streams with_gradient{2};

}  // namespace

Evaluator::Evaluator(const Encoding& encoding, const PackedNetwork& network, std::size_t points)
    : network_(&network), points_(points) {
  if (!encoding.potential) return;
  pass_.emplace(network, points * with_gradient.count());
  const std::vector<float> gradients = encoding.input_gradients();
  for (std::size_t point = 0; point < points; ++point) {
    stacked_.resize(stacked_.size() + encoding.inputs());
    stacked_.insert(stacked_.end(), gradients.begin(), gradients.end());
  }
  fields_.resize(3 * points);
}

MatrixView<const float> Evaluator::run(MatrixView<const float> inputs) {
  return pass_ ? run_curl(inputs) : run_values(inputs);
}

MatrixView<const float> Evaluator::run_values(MatrixView<const float> inputs) {
  for (const Matrix& weights : network_->layers) {
    Matrix& sums = room_for(weights.columns(), inputs.data);
    multiply(inputs, weights, sums);
    const bool hidden = &weights != &network_->layers.back();
    activate_values(hidden ? std::optional(network_->activation) : std::nullopt, inputs.rows,
                    weights.row(inputs.columns), sums);
    inputs = sums.top(inputs.rows);
  }
  return inputs;
}

Matrix& Evaluator::room_for(std::size_t columns, const float* in_use) {
  for (Matrix& sums : sums_) {
    if (sums.columns() == columns && sums.row(0) != in_use) return sums;
  }
  return sums_.emplace_back(points_, columns);
}

MatrixView<const float> Evaluator::run_curl(MatrixView<const float> inputs) {
  const std::size_t next_point = inputs.transposed ? 1 : inputs.stride;
  const std::size_t next_input = inputs.transposed ? inputs.stride : 1;
  for (std::size_t point = 0; point < inputs.rows; ++point) {
    for (std::size_t i = 0; i < inputs.columns; ++i)
      stacked_[3 * point * inputs.columns + i] = inputs.data[point * next_point + i * next_input];
  }
  const auto outputs =
      pass_->run(*network_, {stacked_.data(), 3 * inputs.rows, inputs.columns}, with_gradient);
  for (std::size_t row = 0; row < outputs.rows; row += 3) {
    fields_[row] = outputs.data[(row + 2) * outputs.stride];
    fields_[row + 1] = -outputs.data[(row + 1) * outputs.stride];
    fields_[row + 2] = outputs.data[row * outputs.stride];
  }
  return {fields_.data(), inputs.rows, 3};
}

}  // namespace fluxloop::mlp
