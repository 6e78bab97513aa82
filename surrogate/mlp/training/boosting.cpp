#include "surrogate/mlp/training/boosting.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace fluxloop::mlp {
namespace {

constexpr std::size_t tree_count = 48;
/// The share of its own best value that each leaf takes.
constexpr double shrinkage = 0.4;
/// Each leaf also counts so many points that have the error expected so far.
constexpr double prior_points = 20;
constexpr std::size_t bins = 32;
constexpr std::size_t points_for_quantiles = 4000;

/// One feature, as the number of thresholds that each point is above.
struct Binned {
  Binned(MatrixView<const float> features, std::size_t column) : of_point(features.rows) {
    const auto at = [&](std::size_t row) { return features.data[row * features.stride + column]; };
    std::vector<float> values;
    for (std::size_t row = 0; row < features.rows; row += features.rows / points_for_quantiles + 1)
      values.push_back(at(row));
    std::ranges::sort(values);
    // The quantiles crowd towards both ends, where faces and edges are.
    for (std::size_t i = 1; i < bins; ++i) {
      const double share = (1 - std::cos(std::numbers::pi * static_cast<double>(i) / bins)) / 2;
      thresholds[i - 1] =
          values[static_cast<std::size_t>(share * static_cast<double>(values.size()))];
    }
    for (std::size_t row = 0; row < features.rows; ++row)
      of_point[row] = std::ranges::lower_bound(thresholds, at(row)) - thresholds.begin();
  }

  std::array<float, bins - 1> thresholds{};
  std::vector<std::uint8_t> of_point;
};

/// Of some points, their squared errors over those expected so far.
struct Ratios {
  void add(const Ratios& other, double sign = 1) {
    sum += sign * other.sum;
    count += sign * other.count;
  }
  [[nodiscard]] double log_mean() const {
    return std::log((std::max(sum, 0.0) + prior_points) / (count + prior_points));
  }
  /// Twice the negative log-likelihood if they are one leaf, less a constant.
  [[nodiscard]] double cost() const { return (count + prior_points) * log_mean(); }

  double sum = 0;
  double count = 0;
};

/// The threshold that best splits all the leaves so far, after its cost.
std::pair<double, std::size_t> best_split(const Binned& feature, std::size_t leaves,
                                          std::span<const std::uint8_t> leaf_of,
                                          std::span<const double> ratios) {
  std::vector<Ratios> histogram(leaves * bins);
  for (std::size_t i = 0; i < ratios.size(); ++i)
    histogram[leaf_of[i] * bins + feature.of_point[i]].add({ratios[i], 1});
  std::array<double, bins - 1> costs{};
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    const auto own = std::span(histogram).subspan(leaf * bins, bins);
    Ratios below;
    Ratios above;
    for (const Ratios& bin : own) above.add(bin);
    for (std::size_t bin = 0; bin < costs.size(); ++bin) {
      below.add(own[bin]);
      above.add(own[bin], -1);
      costs[bin] += below.cost() + above.cost();
    }
  }
  const auto* best = std::ranges::min_element(costs);
  return {*best, best - costs.data()};
}

/// Divides the ratios by what the tree explains of them.
ErrorTrees::Tree grow_tree(std::span<const Binned> features, std::span<double> ratios) {
  ErrorTrees::Tree tree;
  std::vector<std::uint8_t> leaf_of(ratios.size());
  for (std::size_t level = 0; level < ErrorTrees::depth; ++level) {
    std::pair<double, std::size_t> best{INFINITY, 0};
    for (std::size_t k = 0; k < features.size(); ++k) {
      const auto split = best_split(features[k], std::size_t{1} << level, leaf_of, ratios);
      if (!(split.first < best.first)) continue;
      best = split;
      tree.features[level] = k;
    }
    const Binned& feature = features[tree.features[level]];
    tree.thresholds[level] = feature.thresholds[best.second];
    for (std::size_t i = 0; i < ratios.size(); ++i)
      leaf_of[i] |= feature.of_point[i] > best.second ? 1U << level : 0U;
  }
  std::array<Ratios, ErrorTrees::leaves> leaves{};
  for (std::size_t i = 0; i < ratios.size(); ++i) leaves[leaf_of[i]].add({ratios[i], 1});
  std::array<double, ErrorTrees::leaves> factors{};
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    tree.values[leaf] = static_cast<float>(shrinkage * leaves[leaf].log_mean());
    factors[leaf] = std::exp(-tree.values[leaf]);
  }
  for (std::size_t i = 0; i < ratios.size(); ++i) ratios[i] *= factors[leaf_of[i]];
  return tree;
}

}  // namespace

ErrorTrees boost_trees(MatrixView<const float> features, std::span<const double> squared_errors) {
  std::vector<Binned> binned;
  for (std::size_t column = 0; column < features.columns; ++column)
    binned.emplace_back(features, column);
  const double mean = std::max(std::reduce(squared_errors.begin(), squared_errors.end()) /
                                   static_cast<double>(squared_errors.size()),
                               1e-30);
  std::vector<double> ratios;
  for (const double square : squared_errors) ratios.push_back(square / mean);
  std::vector<ErrorTrees::Tree> trees;
  while (trees.size() < tree_count) trees.push_back(grow_tree(binned, ratios));
  ErrorTrees result(std::move(trees));
  result.scale(mean);
  return result;
}

}  // namespace fluxloop::mlp
