#include "surrogate/mlp/error_trees.h"

#include <cmath>
#include <numeric>

namespace fluxloop::mlp {

float ErrorTrees::size_of(const std::array<float, 3>& envelope) {
  return envelope[0] * envelope[0] + envelope[1] * envelope[1] + envelope[2] * envelope[2];
}

// The field is linear in the signals, and so is the network's error. The signals follow the true
// field only so well, which leaves some error where they are weak.
double ErrorTrees::weight_of(std::span<const float> signals) {
  return 0.1 + std::transform_reduce(signals.begin(), signals.end(), signals.begin(), 0.0F) /
                   static_cast<double>(signals.size());
}

ErrorTrees::ErrorTrees(const hdf5::Object& group, std::size_t inputs) {
  const std::vector<double> features = group.read("feature");
  trees_.resize(features.size() / depth);
  if (trees_.empty()) group.fail();
  const std::vector<double> thresholds = group.read("threshold", trees_.size() * depth);
  const std::vector<double> values = group.read("value", trees_.size() * leaves);
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    if (!(features[i] >= 0 && features[i] < static_cast<double>(count_features(inputs))))
      group.fail();
    trees_[i / depth].features[i % depth] = static_cast<std::size_t>(features[i]);
    trees_[i / depth].thresholds[i % depth] = static_cast<float>(thresholds[i]);
  }
  for (std::size_t i = 0; i < values.size(); ++i)
    trees_[i / leaves].values[i % leaves] = static_cast<float>(values[i]);
}

void ErrorTrees::save(const hdf5::Object& group) const {
  std::vector<double> features;
  std::vector<double> thresholds;
  std::vector<double> values;
  for (const Tree& tree : trees_) {
    features.insert(features.end(), tree.features.begin(), tree.features.end());
    thresholds.insert(thresholds.end(), tree.thresholds.begin(), tree.thresholds.end());
    values.insert(values.end(), tree.values.begin(), tree.values.end());
  }
  group.write("feature", features, {trees_.size(), depth}, hdf5::Type::int32);
  group.write("threshold", thresholds, {trees_.size(), depth}, hdf5::Type::float32);
  group.write("value", values, {trees_.size(), leaves}, hdf5::Type::float32);
}

double ErrorTrees::squared_error(std::span<const float> features) const {
  float logarithm = 0;
  for (const Tree& tree : trees_) {
    std::size_t leaf = 0;
    for (std::size_t k = 0; k < depth; ++k)
      leaf |= static_cast<std::size_t>(features[tree.features[k]] > tree.thresholds[k]) << k;
    logarithm += tree.values[leaf];
  }
  return std::exp(logarithm);
}

void ErrorTrees::scale(double factor) {
  for (float& value : trees_.front().values) value += static_cast<float>(std::log(factor));
}

}  // namespace fluxloop::mlp
