#include <gtest/gtest.h>

#include "core/random.h"
#include "surrogate/mlp/gaussian_process.h"
#include "surrogate/mlp/training/boosting.h"

namespace fluxloop::mlp {
namespace {

using Input = GaussianProcess::Input;

/// Outputs that are smooth in two parameters, and linear in two sources.
std::vector<double> outputs_at(const Input& input) {
  std::vector<double> outputs;
  for (int k = 0; k < 12; ++k) {
    const double phase = std::cos(k) * input.parameters[0] + std::sin(k) * input.parameters[1] + k;
    outputs.push_back(input.sources[0] * std::sin(phase) + input.sources[1] * std::cos(phase + k));
  }
  return outputs;
}

GaussianProcess process_through(const std::vector<Input>& candidates) {
  std::vector<Input> inputs;
  std::vector<double> outputs;
  for (const std::size_t index : GaussianProcess::most_informative(candidates, 100))
    std::ranges::copy(outputs_at(inputs.emplace_back(candidates[index])),
                      std::back_inserter(outputs));
  return {inputs, outputs, 1e-4};
}

Input anywhere(Random& random) {
  const double angle = 7 * random.uniform();
  return {{2 * random.uniform() - 1, 2 * random.uniform() - 1}, {std::cos(angle), std::sin(angle)}};
}

TEST(GaussianProcess, ItsSpreadCoversItsErrorAndIsSmallAmongItsInputs) {
  Random random(1, 0);
  std::vector<Input> inputs(300);
  for (Input& input : inputs) input = anywhere(random);
  const GaussianProcess process = process_through(inputs);
  for (int trial = 0; trial < 100; ++trial) {
    const Input input = anywhere(random);
    const auto [mean, variance] = process.at(input);
    EXPECT_LT(variance, 1e-4);
    for (std::size_t k = 0; k < mean.size(); ++k)
      EXPECT_NEAR(mean[k], outputs_at(input)[k], 5 * std::sqrt(variance));
  }
}

TEST(GaussianProcess, ItsSpreadGrowsOffALineOfInputsInParametersAndInSources) {
  std::vector<Input> inputs;
  for (int i = -10; i <= 10; ++i)
    inputs.push_back({{i / 10.0, i / 10.0}, {std::cos(i / 10.0), std::sin(i / 10.0)}});
  const GaussianProcess process = process_through(inputs);
  const auto spread = [&](double second, double angle) {
    return std::sqrt(process.at({{0.55, second}, {std::cos(angle), std::sin(angle)}}).variance);
  };
  EXPECT_LT(spread(0.55, 0.55), 1e-3);
  EXPECT_GT(spread(0.35, 0.55), 0.02);
  EXPECT_GT(spread(-1, 0.55), 4 * spread(0.35, 0.55));
  EXPECT_GT(spread(0.55, -0.55), 0.05);
}

TEST(ErrorTrees, TheyFindWhereErrorsAreLargeAndHowLarge) {
  const auto deviation = [](float x, float y) { return x > 0.8F && y < 0.3F ? 0.1 : 0.001; };
  Random random(1, 0);
  std::vector<float> features;
  std::vector<double> squares;
  for (int i = 0; i < 20'000; ++i) {
    for (int k = 0; k < 3; ++k) features.push_back(static_cast<float>(random.uniform()));
    squares.push_back(
        std::pow(deviation(features.end()[-3], features.back()) * random.normal(), 2));
  }
  const ErrorTrees trees = boost_trees({features.data(), squares.size(), 3}, squares);
  for (const float x : {0.1F, 0.5F, 0.9F}) {
    for (const float y : {0.15F, 0.7F}) {
      const double found = std::sqrt(trees.squared_error(std::array{x, 0.5F, y}));
      EXPECT_NEAR(std::log(found / deviation(x, y)), 0, std::log(1.5)) << x << ", " << y;
    }
  }
}

}  // namespace
}  // namespace fluxloop::mlp
