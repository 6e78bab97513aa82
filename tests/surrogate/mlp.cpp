#include <gtest/gtest.h>

#include <cmath>

#include "core/field_model.h"
#include "core/random.h"
#include "surrogate/mlp/error_table.h"
#include "surrogate/mlp/training/fitter.h"
#include "surrogate/mlp/training/gradient.h"
#include "surrogate/mlp/training/reservoir.h"

namespace fluxloop::mlp {
namespace {

std::vector<double> widened(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

TEST(Mlp, TheFusedGradientIsAutogradsForRandomShapesAndLosses) {
  Random random(1, 0);
  const auto noise = [&](std::size_t count, double size) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(size * random.normal());
    return values;
  };
  for (int trial = 0; trial < 36; ++trial) {
    std::vector<std::size_t> sizes(3 + random.below(4));
    for (std::size_t& size : sizes) size = 1 + random.below(70);
    sizes.back() = trial % 4 == 0 ? 1 : 3 * (1 + random.below(8));
    Network network(sizes, static_cast<Activation>(trial % 3));
    network.weights = noise(network.weights.size(), 0.2);
    Batch batch{noise((1 + random.below(400)) * SampleLayout(network).width, 1),
                random.below(2) == 0, 0.7F};
    if (network.activation != Activation::relu && trial >= 9) {
      Collocation& places = batch.collocation;
      places = {{2 + random.below(2), true}, 1 + random.below(60), 1 + random.below(9)};
      const std::size_t count = 1 + random.below(12);
      places.inputs = noise(count * places.rows() * sizes.front(), 0.5);
      places.operators = noise(count * places.residuals * places.rows() * sizes.back(), 0.05);
      places.sources = noise(count * places.residuals, 1);
    }
    std::vector<float> fused(network.weights.size());
    FusedGradient(network).compute(network, batch, fused);
    EXPECT_LT(relative_error(widened(fused), widened(Fitter(network, {}).autograd_gradient(batch))),
              1e-4)
        << trial;
  }
}

TEST(Reservoir, KeepsEveryPartOfALongStreamAlike) {
  Reservoir reservoir(1, 2000, Random(1, 0));
  for (int i = 0; i < 100'000; ++i) {
    if (const auto row = reservoir.admit(); !row.empty()) row[0] = static_cast<float>(i);
  }
  ASSERT_EQ(reservoir.rows().size(), 2000);
  std::array<int, 4> quarters{};
  for (const float value : reservoir.rows())
    ++quarters.at(static_cast<std::size_t>(value / 25'000));
  for (const int count : quarters) EXPECT_NEAR(count, 500, 80);
}

TEST(ErrorTable, GivesEachStrengthItsOwnErrorAndKnowsWhenItKnowsNothing) {
  std::vector<double> magnitudes(100, 0.01);
  std::vector<double> errors(100, 1e-6);
  magnitudes.resize(200, 3);
  errors.resize(200, 1e-3);
  const ErrorTable table(magnitudes, errors);
  EXPECT_NEAR(table.squared_error(0), 1e-6, 1e-12);
  EXPECT_NEAR(table.squared_error(50), 1e-3, 1e-12);
  EXPECT_TRUE(std::isinf(ErrorTable({}, {}).squared_error(1)));
}

}  // namespace
}  // namespace fluxloop::mlp
