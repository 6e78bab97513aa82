#include "surrogate/mlp/evaluator.h"

#include <algorithm>

namespace fluxloop::mlp {

Evaluator::Evaluator(const Encoding& encoding, const PackedNetwork& network, std::size_t points)
    : network_(&network),
      streams_{encoding.potential ? 2U : 0U},
      pass_(network, points * streams_.count()) {
  if (!encoding.potential) return;
  const std::vector<float> gradients = encoding.input_gradients();
  for (std::size_t point = 0; point < points; ++point) {
    stacked_.resize(stacked_.size() + encoding.inputs());
    stacked_.insert(stacked_.end(), gradients.begin(), gradients.end());
  }
  fields_.resize(3 * points);
}

MatrixView<const float> Evaluator::run(MatrixView<const float> inputs) {
  if (stacked_.empty()) return pass_.run(*network_, inputs);
  for (std::size_t point = 0; point < inputs.rows; ++point) {
    std::copy_n(inputs.data + point * inputs.stride, inputs.columns,
                &stacked_[3 * point * inputs.columns]);
  }
  const auto outputs =
      pass_.run(*network_, {stacked_.data(), 3 * inputs.rows, inputs.columns}, streams_);
  for (std::size_t row = 0; row < outputs.rows; row += 3) {
    fields_[row] = outputs.data[(row + 2) * outputs.stride];
    fields_[row + 1] = -outputs.data[(row + 1) * outputs.stride];
    fields_[row + 2] = outputs.data[row * outputs.stride];
  }
  return {fields_.data(), inputs.rows, 3};
}

}  // namespace fluxloop::mlp
