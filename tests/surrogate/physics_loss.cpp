#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/vectors.h"
#include "surrogate/mlp/forward_pass.h"
#include "surrogate/mlp/training/collocation.h"
#include "tests/support/workspace.h"

namespace fluxloop::mlp {
namespace {

constexpr double conductivity = 3e7;

/// The residual on a half-space whose surface value of A - (the integral of E) rises steadily,
/// over the size of the Laplacian's term.
double residual_on_half_space(const PhysicsSettings& settings, double depth,
                              bool with_source = true) {
  const Study study = test::example("rail_section");
  const Problem& problem = *study.base().problem;
  std::vector<double> values;
  std::vector<double> laplacians;
  std::vector<double> impulse;
  for (const double time : problem.times()) {
    const double u = depth * std::sqrt(mu0 * conductivity / (4 * time));
    impulse.push_back(1e-3 * std::sin(1500 * time));
    values.push_back(impulse.back() + time * ((1 + 2 * u * u) * std::erfc(u) -
                                              2 * u * std::exp(-u * u) * std::numbers::inv_sqrtpi));
    laplacians.push_back(mu0 * conductivity * std::erfc(u));
  }
  const DiffusionResidual residual(settings, problem.times(), *problem.waveform());
  const std::vector<double> source = residual.exact_source(with_source ? conductivity : 0, impulse);
  double left = 0;
  double size = 0;
  for (std::size_t m = 0; m < residual.size(); ++m) {
    const double laplacian = inner(residual.of_laplacian[m], laplacians);
    left += std::pow(
        laplacian - mu0 * conductivity * inner(residual.of_value[m], values) + source[m], 2);
    size += laplacian * laplacian;
  }
  return std::sqrt(left / size);
}

TEST(PhysicsLoss, TheExactFormVanishesOnDiffusionIntoAHalfSpace) {
  for (const char* domain : {"frequency", "time"}) {
    PhysicsSettings settings;
    settings.domain = domain;
    for (const double depth : {0.0005, 0.002, 0.006}) {
      EXPECT_LT(residual_on_half_space(settings, depth), 0.003) << domain << depth;
      EXPECT_GT(residual_on_half_space(settings, depth, false), 0.3) << domain << depth;
    }
  }
}

/// The residuals of a random network at seeded places.
std::vector<double> residuals(const Study& study) {
  const auto settings = std::any_cast<Settings>(study.surrogates().back().settings);
  const auto encoding = Encoding::make(study, settings);
  const PackedNetwork network(Network::random(encoding->inputs(), encoding->outputs(), settings));
  CollocationSampler sampler(study, settings, *encoding, {});
  sampler.add_case(study.make_case(0), std::vector<double>(study.survey().frames, 1));
  Collocation places;
  sampler.draw(places);
  const std::size_t rows = places.places() * places.rows();
  ForwardPass pass(network, rows, places.streams);
  const auto outputs =
      pass.run(network, {places.inputs.data(), rows, encoding->inputs()}, places.streams);
  std::vector<double> result(places.sources.begin(), places.sources.end());
  const float* weight = places.operators.data();
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t row = i / places.residuals * places.rows(), end = row + places.rows();
         row < end; ++row) {
      for (const float value : std::span(outputs.data + row * outputs.stride, outputs.columns))
        result[i] += *weight++ * value;
    }
  }
  return result;
}

TEST(PhysicsLoss, ASimilarDeviceOfAnotherSizeHasTheSameResiduals) {
  const auto scaled = [](double size) {
    return residuals(test::example(
        "rail_section",
        {"sweep=null", "probes=null", "dataset=null", "surrogates.dual_driven.physics.points=6",
         fmt::format("mesh={{builtin: rail_section, rail_width: {}, rail_height: {}, rail_spacing: "
                     "{}, leg_width: {}, air_width: {}, air_height: {}}}",
                     6 * size, 18 * size, 18 * size, 3 * size, 200 * size, 200 * size),
         fmt::format("materials={{rail: {{conductivity: {}}}, armature: {{conductivity: {}}}}}",
                     53 / (size * size), 24 / (size * size))}));
  };
  EXPECT_LT(relative_error(scaled(1), scaled(1e-3)), 1e-3);
}

TEST(PhysicsLoss, TheCarriedLaplacianIsThatOfFiniteDifferencesForEachEncoding) {
  for (const char* inputs : {"features", "plain"}) {
    const Study study = test::example(
        "rail",
        {fmt::format("surrogates={{mlp: {{inputs: {}, activation: tanh, initialisation: xavier}}}}",
                     inputs)});
    const auto settings = std::any_cast<Settings>(study.surrogates().back().settings);
    const auto encoding = Encoding::make(study, settings);
    const PackedNetwork network(Network::random(encoding->inputs(), encoding->outputs(), settings));
    const Geometry& geometry = study.base().problem->geometry();
    const auto code = encoding->encode(study.base());
    const Streams streams{3, true};
    ForwardPass pass(network, 5, streams);
    std::vector<float> rows(5 * encoding->inputs());
    std::array<float, 15> envelope{};
    const auto value = [&](const Point& point) {
      encoding->encode(geometry, code, {point, 7}, rows, std::span(envelope).first<3>());
      return pass.run(network, {rows.data(), 1, encoding->inputs()}).data[0];
    };
    std::vector<double> carried;
    std::vector<double> differenced;
    for (const Point& point :
         {Point{0.04, 0.0105, 0.004}, Point{0.074, 0.003, 0.003}, Point{0.02, 0.02, 0.012}}) {
      ASSERT_TRUE(encoding->differentiate(geometry, code, {point, 7}, rows, envelope));
      const auto outputs = pass.run(network, {rows.data(), 5, encoding->inputs()}, streams);
      carried.push_back(outputs.data[4 * outputs.stride]);
      // Plain inputs vary slowly, so a short step would be lost in rounding.
      const double share = encoding->sees_time() ? 0.4 : 0.1;
      const double step = share * encoding->length_scale;
      double sum = 0;
      for (const Vector3& shift : {Vector3{step, 0, 0}, Vector3{0, step, 0}, Vector3{0, 0, step}})
        sum += value(point + shift) + value(point - shift) - 2 * value(point);
      differenced.push_back(sum / (share * share));
    }
    EXPECT_LT(relative_error(carried, differenced), 0.02) << inputs;
  }
}

}  // namespace
}  // namespace fluxloop::mlp
