#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "plugins/loops/least_squares.h"
#include "tests/support/trained.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

constexpr const char* section =
    "--set 'mesh={builtin: rail_section}' --set 'probes={bore: [0, 0]}'";
constexpr const char* reduced = " --model out/models/reduced.h5";

struct Simulated {
  explicit Simulated(const std::string& arguments)
      : outcome(folder.run("simulate --out loop " + arguments)) {
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    columns = test::read_columns(folder / "loop/loop.csv");
    summary = nlohmann::json::parse(test::content(folder / "loop/summary.json"));
  }

  [[nodiscard]] double result(const std::string& name) const {
    return summary.at("results").at(name);
  }

  const test::Trained& folder = test::trained_section();
  test::Outcome outcome;
  std::map<std::string, std::vector<double>> columns;
  nlohmann::json summary;
};

TEST(Circuit, ASlowDischargeRingsAsTheClosedFormWithTheDevicesDirectCurrentValues) {
  // These are an edge-element code's for the rail.
  constexpr double resistance = 30.74e-6 + 1e-5;
  constexpr double inductance = 47.22e-9 + 1e-4;
  constexpr double capacitance = 1e4;
  const Simulated run(
      "circuit.yaml --set 'time={end: 10, step: 0.1}' --set 'loop={kind: circuit, capacitance: "
      "1e4, voltage: 1, resistance: 10 uohm, inductance: 0.1 mH}'");
  const double decay = resistance / (2 * inductance);
  const double omega = std::sqrt(1 / (inductance * capacitance) - decay * decay);
  std::vector<double> currents;
  std::vector<double> voltages;
  for (const double t : run.columns.at("time_s")) {
    const double envelope = std::exp(-decay * t) / (omega * inductance);
    currents.push_back(envelope * std::sin(omega * t));
    voltages.push_back(30.74e-6 * currents.back() +
                       47.22e-9 * envelope *
                           (omega * std::cos(omega * t) - decay * std::sin(omega * t)));
  }
  EXPECT_LT(relative_error(run.columns.at("current_A"), currents), 0.003);
  EXPECT_LT(relative_error(run.columns.at("voltage_V"), voltages), 0.003);
}

TEST(Loops, TheReducedModelGivesTheSolversCircuitAndHeatingAndEnergyBalances) {
  for (const char* example : {"circuit.yaml", "heating.yaml --set excitation.scale=3"}) {
    const Simulated truth(fmt::format("{} {}", example, section));
    const Simulated quick(fmt::format("{} {}{}", example, section, reduced));
    EXPECT_EQ(truth.summary.at("answered_by"), "fem");
    EXPECT_EQ(quick.summary.at("answered_by"), "reduced");
    for (const auto& [name, values] : truth.columns)
      EXPECT_LT(relative_error(quick.columns.at(name), values), 0.002) << name;
    EXPECT_LT(truth.result("energy_imbalance"), 0.001);
    EXPECT_LT(quick.result("energy_imbalance"), 0.001);
  }
}

TEST(Loops, WhatASurrogateCannotServeGoesToTheSolverWithTheReason) {
  const Simulated network(fmt::format("circuit.yaml {} --model out/models/mlp.h5", section));
  EXPECT_EQ(network.summary.at("answered_by"), "fem");
  EXPECT_THAT(network.outcome.output, HasSubstr("cannot step"));
  const std::string fast = fmt::format(
      "circuit.yaml {} --set loop.capacitance=20uF --set 'time={{end: 0.1 ms, step: 5 us}}'",
      section);
  const Simulated handed(fast + reduced);
  EXPECT_EQ(handed.summary.at("answered_by"), "fem");
  EXPECT_THAT(handed.outcome.output, HasSubstr("faster than the model's mesh"));
  EXPECT_EQ(handed.columns, Simulated(fast).columns);
}

TEST(Heating, ADirectCurrentHeatsABarExponentially) {
  // In one material J is uniform, and c dT/dt = J^2 (1 + a T) / sigma.
  std::ignore = test::trained_section().write("direct.csv", "t_s,I_A\n0,0\n0.01,1e4\n20,1e4\n");
  const char* body = "{density: 9000, specific_heat: 400, temperature_coefficient: 0.004}";
  const Simulated run(
      fmt::format("heating.yaml {0} --set 'excitation={{waveform: direct.csv}}' --set 'time={{end: "
                  "10, step: 5}}' "
                  "--set materials.armature.conductivity=5.3e7 --set 'loop.bodies={{rail: {1}, "
                  "armature: {1}}}'",
                  section, body));
  const double rate = 0.004 * std::pow(1e4 / (0.009 * 0.018), 2) / (5.3e7 * 9000 * 400);
  EXPECT_NEAR(run.columns.at("rail_temperature_rise_K").back() /
                  (std::expm1(rate * (10 - 0.02 / 3)) / 0.004),
              1, 1e-3);
}

TEST(Heating, AShortPulseLeavesTheSameHeatHoweverLongTheRunGoesOn) {
  for (const char* pulse : {"0,0\n1e-4,5e5\n2e-4,0\n1,0\n", "0,3e5\n2e-4,0\n1,0\n"}) {
    std::ignore = test::trained_section().write("short.csv", fmt::format("t_s,I_A\n{}", pulse));
    std::vector<double> rises;
    for (const char* end : {"5 ms", "0.1"}) {
      const Simulated run(
          fmt::format("heating.yaml {} --set 'excitation={{waveform: short.csv}}' --set "
                      "'time={{end: {}, step: 0.1 ms}}' --set loop.updates=10",
                      section, end));
      EXPECT_LT(run.result("energy_imbalance"), 0.001);
      rises.push_back(run.columns.at("armature_temperature_rise_K").back());
    }
    EXPECT_NEAR(rises[1] / rises[0], 1, 0.005);
  }
}

TEST(Heating, ASuddenEdgeLeavesTheHeatOfASteepOneThatTheMeshResolves) {
  const auto rise = [](const char* edge, const char* step) {
    std::ignore =
        test::trained_section().write("edge.csv", fmt::format("t_s,I_A\n{}2e-4,0\n", edge));
    return Simulated(fmt::format("heating.yaml {} --set 'excitation={{waveform: edge.csv}}' --set "
                                 "'time={{end: 0.2 ms, step: {}}}' "
                                 "--set loop.bodies.rail.temperature_coefficient=0 "
                                 "--set loop.bodies.armature.temperature_coefficient=0",
                                 section, step))
        .columns.at("rail_temperature_rise_K")
        .back();
  };
  const double resolved = rise("0,0\n1e-6,1e5\n", "1 us");
  for (const char* edge : {"0,1e5\n", "0,0\n1e-9,5e4\n2e-9,1e5\n"})
    EXPECT_NEAR(rise(edge, "0.1 ms") / resolved, 1, 0.05) << edge;
}

TEST(Heating, APulseFromAJumpGivesOhmsHeatThoughNoOutputSeesIt) {
  std::ignore = test::trained_section().write("unseen.csv", "t_s,I_A\n0,1e4\n1,0\n100,0\n");
  const char* body = "{density: 9000, specific_heat: 400, temperature_coefficient: 0}";
  const Simulated run(fmt::format(
      "heating.yaml {0} --set 'excitation={{waveform: unseen.csv}}' --set 'time={{end: 100, step: "
      "100}}' --set materials.armature.conductivity=5.3e7 --set 'loop.bodies={{rail: {1}}}'",
      section, body));
  // The edge's eddy currents add a little to this.
  const double rise = std::pow(1e4 / (0.009 * 0.018), 2) / 3 / (5.3e7 * 9000 * 400);
  EXPECT_NEAR(run.columns.at("rail_temperature_rise_K").back() / rise, 1, 0.01);
}

TEST(Calibration, ItRecoversTheValuesBehindAnotherCodesNoisyTrace) {
  const test::Trained trained("rail",
                              "--set dataset.points=5 --set surrogates.mlp=null --set "
                              "'sweep.grid={excitation.scale: [1, 2]}'");
  ASSERT_EQ(trained.run(std::string("simulate calibration.yaml") + reduced).status, 0);
  const auto found = test::read_columns(trained / "out/parameters.csv");
  const std::array truth{5.3e7, 2.4e7, 1.0};
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const double margin = found.at("high_95")[i] - found.at("value")[i];
    EXPECT_NEAR(found.at("value")[i], truth[i], 1.5 * margin);
    EXPECT_LT(margin, 0.05 * truth[i]);
  }
}

TEST(Calibration, ItsIntervalsHoldTheTruthNineteenTimesInTwentyAndAreUnboundedWithoutData) {
  Random random(1, 0);
  std::vector<std::size_t> neighbours(40);
  for (std::size_t i = 1; i < neighbours.size(); ++i) neighbours[i] = i - 1;
  int held = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<double> noise(neighbours.size());
    for (double& value : noise) value = 0.01 * random.normal();
    const auto residuals = [&](std::span<const double> at) {
      std::vector<double> values = noise;
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double t = 0.1 * static_cast<double>(i);
        values[i] += std::exp(at[0] - std::exp(at[1]) * t) - std::exp(0.5 - std::exp(-0.3) * t);
      }
      return values;
    };
    const auto fit = loops::fit_least_squares(residuals, {0, 0, 0}, neighbours);
    ASSERT_TRUE(fit.converged);
    ASSERT_TRUE(std::isinf(fit.margins[2]));
    held += std::abs(fit.parameters[1] + 0.3) <= fit.margins[1] ? 1 : 0;
  }
  EXPECT_NEAR(held, 380, 12);
}

TEST(Passage, FarFromAMagnetEachAttitudeGivesItsDipoleInTheEarthsAxes) {
  const auto& folder = test::trained_section();
  const char* magnet =
      "--set 'materials.hull={relative_permeability: 1, thickness: 0.03, remanence: [0.01, 0.01, "
      "0]}'";
  ASSERT_EQ(folder.run(fmt::format("solve hull.yaml --set sweep=null --out own {}", magnet)).status,
            0);
  const std::vector<double> own = test::read_vectors(folder / "own/moment.csv");
  std::ignore = folder.write("poses.csv",
                             "time_s,x_m,y_m,z_m,heading_deg,roll_deg,pitch_deg\n0,0,0,0,90,0,0\n1,"
                             "900,0,0,0,90,0\n2,0,500,0,90,90,90\n");
  const Simulated run(
      fmt::format("passage.yaml {} --set 'loop={{kind: passage, track: poses.csv}}' --set "
                  "'probes={{far: [3000, 4000, 5000]}}'",
                  magnet));
  // The bow points east; the starboard side points down; the bow points up and starboard east.
  const std::array<Vector3, 3> moments{
      {{-own[1], own[0], own[2]}, {own[0], -own[2], own[1]}, {own[2], own[1], -own[0]}}};
  const std::array<Vector3, 3> offsets{
      {{3000, 4000, 5000}, {2100, 4000, 5000}, {3000, 3500, 5000}}};
  for (std::size_t i = 0; i < 3; ++i) {
    const double r = norm(offsets[i]);
    const Vector3 expected =
        (100 / (r * r * r)) *
        ((3 * dot(moments[i], offsets[i]) / (r * r)) * offsets[i] - moments[i]);
    EXPECT_LT(relative_error(Vector3{run.columns.at("Bx_nT")[i], run.columns.at("By_nT")[i],
                                     run.columns.at("Bz_nT")[i]},
                             expected),
              0.005)
        << i;
  }
}

TEST(Loops, ALoopThatDoesNotSuitItsStudyIsRefused) {
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"rail.yaml", "none to simulate"},
           {"circuit.yaml --set loop.kind=curcuit", "Did you mean \"circuit\""},
           {"hull.yaml --set 'loop={kind: circuit, capacitance: 1, voltage: 1}'", "has none"},
           {"rail.yaml --set 'loop={kind: passage, track: track.csv}'", "magnetostatic"},
           {"heating.yaml --set 'loop.bodies.rial={density: 1, specific_heat: 1, "
            "temperature_coefficient: 0}'",
            "Did you mean \"rail\""},
           {"calibration.yaml --set loop.fit=mesh.rail_width", "no number of the materials"},
           {"calibration.yaml --set probes.rail=null", "which the study lacks"},
           {"circuit.yaml --set plugins=pulse.csv", "plugins"}}) {
    const test::Outcome outcome = test::trained_section().run("simulate --out none " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace fluxloop
