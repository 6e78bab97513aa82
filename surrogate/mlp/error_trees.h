#pragma once

#include <span>
#include <vector>

#include "core/hdf5.h"

namespace fluxloop::mlp {

/// A network's mean squared error as a function of the point and the parameters: boosted regression
/// trees, whose leaves add up to its logarithm. The features are the network's inputs, and then the
/// size of the envelope. All the nodes on one level of a tree ask the same question.
class ErrorTrees {
 public:
  static constexpr std::size_t depth = 5;
  static constexpr std::size_t leaves = std::size_t{1} << depth;

  struct Tree {
    /// Bit k of a leaf's number is whether feature `features[k]` is above `thresholds[k]`.
    std::array<std::size_t, depth> features{};
    std::array<float, depth> thresholds{};
    std::array<float, leaves> values{};
  };

  [[nodiscard]] static std::size_t count_features(std::size_t inputs) { return inputs + 1; }
  [[nodiscard]] static float size_of(const std::array<float, 3>& envelope);
  /// What the squared error in a frame is proportional to.
  [[nodiscard]] static double weight_of(std::span<const float> signals);

  explicit ErrorTrees(std::vector<Tree> trees) : trees_(std::move(trees)) {}
  /// Reads what `save` wrote, for a network with so many inputs.
  ErrorTrees(const hdf5::Object& group, std::size_t inputs);
  void save(const hdf5::Object& group) const;

  /// For a weight of one.
  [[nodiscard]] double squared_error(std::span<const float> features) const;
  /// Multiplies every squared error.
  void scale(double factor);

 private:
  std::vector<Tree> trees_;
};

}  // namespace fluxloop::mlp
