#include <gtest/gtest.h>

#include <cmath>

#include "core/field_model.h"
#include "core/random.h"
#include "surrogate/mlp/error_table.h"
#include "surrogate/mlp/evaluator.h"
#include "surrogate/mlp/frame_sums.h"
#include "surrogate/mlp/training/fitter.h"
#include "surrogate/mlp/training/gradient.h"
#include "surrogate/mlp/training/reservoir.h"
#include "tests/support/workspace.h"

namespace fluxloop::mlp {
namespace {

std::vector<double> widened(const std::vector<float>& values) {
  return {values.begin(), values.end()};
}

std::vector<float> noise(Random& random, std::size_t count, double size) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(size * random.normal());
  return values;
}

std::vector<double> plain_outputs(const Network& network, std::vector<double> values) {
  for (std::size_t layer = 0; layer < network.layers(); ++layer) {
    const float* weight = &network.weights[network.offset(layer)];
    std::vector<double> sums(network.sizes[layer + 1]);
    values.push_back(1);
    for (const double value : values) {
      for (double& sum : sums) sum += value * *weight++;
    }
    values = sums;
    for (double& z : sums) {
      z = std::array{z / (1 + std::exp(-z)), std::tanh(z),
                     std::max(z, 0.0)}[static_cast<std::size_t>(network.activation)];
    }
    if (layer + 1 < network.layers()) values = sums;
  }
  return values;
}

TEST(Mlp, ATileGivesThePlainNetworksOutputsForRandomShapes) {
  Random random(1, 0);
  const auto encoding = Encoding::make(test::example("rail"), {});
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<std::size_t> sizes(3 + random.below(4), 1 + random.below(70));
    for (std::size_t& size : sizes) size = trial % 2 == 0 ? size : 1 + random.below(70);
    Network network(sizes, static_cast<Activation>(trial % 3));
    network.weights = noise(random, network.weights.size(), 0.2);
    const PackedNetwork packed(network);
    Evaluator evaluator(*encoding, packed, FoldedTile::capacity);
    // The larger inputs saturate the activations.
    for (const double size : {1.0, 20.0}) {
      const std::size_t count = 1 + random.below(FoldedTile::capacity);
      const std::vector<float> inputs = noise(random, sizes.front() * count, size);
      const auto outputs = evaluator.run(MatrixView{inputs.data(), sizes.front(), count}.t());
      for (std::size_t i = 0; i < count; ++i) {
        std::vector<double> own;
        for (std::size_t at = i; at < inputs.size(); at += count) own.push_back(inputs[at]);
        const std::vector<double> expected = plain_outputs(network, own);
        for (std::size_t k = 0; k < expected.size(); ++k)
          ASSERT_NEAR(outputs.data[i * outputs.stride + k], expected[k], 1e-5 * size) << trial;
      }
    }
  }
}

TEST(Mlp, AnyRunOfFramesIsThePlainSumAndStaysInItsRoom) {
  Random random(1, 0);
  for (std::size_t frames = 0; frames < 100; ++frames) {
    const std::size_t count = 1 + random.below(10);
    const Site site{{}, random.below(20), frames};
    const auto signals = noise(random, count * (site.first_frame + frames + random.below(2)), 1);
    const auto outputs = noise(random, 3 * count, 1);
    const auto factors = noise(random, 3, 1);
    std::vector<double> out(3 * frames + 2, 7);
    FrameSums(signals, count)
        .write(outputs.data(), {factors[0], factors[1], factors[2]}, site, &out[1]);
    for (std::size_t i = 0; i < 3 * frames; ++i) {
      const auto own = std::span(signals).subspan((site.first_frame + i / 3) * count, count);
      ASSERT_NEAR(out[1 + i], combine(outputs.data(), own, factors.data())[i % 3], 1e-5) << frames;
    }
    EXPECT_EQ(out.front(), 7);
    EXPECT_EQ(out.back(), 7);
  }
}

TEST(Mlp, ASiteIsEncodedInATileAsItIsAloneAndWithTheSignsOfItsSide) {
  Random random(1, 0);
  for (int trial = 0; trial < 6; ++trial) {
    const Study study = test::example(std::array{"rail", "rail_section", "hull"}[trial / 2]);
    const auto encoding = Encoding::make(study, {.inputs = trial % 2 == 0 ? "features" : "plain"});
    const Geometry& geometry = study.base().problem->geometry();
    const auto code = encoding->encode(study.base());
    std::vector<Site> sites(FoldedTile::capacity - random.below(8));
    for (Site& site : sites)
      site = {random.in(study.survey().box), random.below(study.base().problem->times().size())};
    sites.front().point[1] = 0;
    std::vector<float> tile((encoding->inputs() + 3) * sites.size());
    encoding->encode_tile(geometry, code, sites, tile, std::span(tile).last(3 * sites.size()));
    std::vector<float> alone(encoding->inputs() + 3);
    const auto envelope = std::span(alone).last<3>();
    for (std::size_t i = 0; i < sites.size(); ++i) {
      encoding->encode(geometry, code, sites[i], alone, envelope);
      for (std::size_t k = 0; k < alone.size(); ++k)
        ASSERT_NEAR(tile[k * sites.size() + i], alone[k], 1e-6) << trial;
      const Vector3 signs = fold(sites[i].point, geometry.mirrors()).flux_signs;
      for (std::size_t k = 0; k < geometry.dimension(); ++k)
        ASSERT_EQ(envelope[k] <=> 0.0F, signs[k] <=> 0.0) << trial;
    }
  }
}

TEST(Mlp, TheFusedGradientIsAutogradsForRandomShapesAndLosses) {
  Random random(1, 0);
  for (int trial = 0; trial < 36; ++trial) {
    std::vector<std::size_t> sizes(3 + random.below(4));
    for (std::size_t& size : sizes) size = 1 + random.below(70);
    sizes.back() = trial % 4 == 0 ? 1 : 3 * (1 + random.below(8));
    Network network(sizes, static_cast<Activation>(trial % 3));
    network.weights = noise(random, network.weights.size(), 0.2);
    Batch batch{noise(random, (1 + random.below(400)) * SampleLayout(network).width, 1),
                random.below(2) == 0, 0.7F};
    if (network.activation != Activation::relu && trial >= 9) {
      Collocation& places = batch.collocation;
      places = {{2 + random.below(2), true}, 1 + random.below(60), 1 + random.below(9)};
      const std::size_t count = 1 + random.below(12);
      places.inputs = noise(random, count * places.rows() * sizes.front(), 0.5);
      places.operators =
          noise(random, count * places.residuals * places.rows() * sizes.back(), 0.05);
      places.sources = noise(random, count * places.residuals, 1);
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

TEST(ErrorTable, ItsBinsAreOctavesOfTheMeasure) {
  std::vector<double> octaves;
  for (int octave = -12; octave <= 3; ++octave) octaves.push_back(octave);
  const ErrorTable table(octaves);
  Random random(1, 0);
  for (int trial = 0; trial < 1000; ++trial) {
    const double exponent = 40 * random.uniform() - 25;
    ASSERT_EQ(table.squared_error(std::exp2(exponent)),
              std::clamp(std::floor(exponent), -12.0, 3.0));
  }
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
