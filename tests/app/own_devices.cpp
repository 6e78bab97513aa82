#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/meshed.h"

namespace fluxloop {
namespace {

using test::Meshed;
using testing::HasSubstr;

nlohmann::json summary_in(const std::filesystem::path& folder) {
  return nlohmann::json::parse(test::content(folder / "summary.json"));
}

nlohmann::json validate(const std::string& example) {
  const test::Workspace folder;
  const test::Outcome outcome = folder.shell(fmt::format(
      "fluxloop example {0} && fluxloop validate {0}.yaml --measured {0}_measured.csv", example));
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  return summary_in(folder / "out");
}

TEST(Team, Problem7MatchesItsMeasurement) {
  const auto groups = validate("team7").at("groups");
  const std::array allowed{0.02, 0.007, 0.035, 0.035};
  ASSERT_EQ(groups.size(), allowed.size());
  for (std::size_t i = 0; i < allowed.size(); ++i)
    EXPECT_LE(groups[i].at("rms_error").get<double>(), allowed.at(i)) << groups[i].at("name");
}

TEST(Team, Problem1bIsWithinATenthOfItsMeasurement) {
  EXPECT_LT(validate("team1b").at("peak_error").get<double>(), 0.1 * 0.035 / 0.042);
}

/// The largest difference of the columns of a table that a model and the solver write, each against
/// the largest value in its unit.
double difference(const Meshed& folder, const std::string& command, const std::string& model,
                  const std::string& table) {
  EXPECT_EQ(folder.run(command + " --out fem").status, 0);
  const std::string output =
      folder.output_of(fmt::format("{} --out model --model out/models/{}.h5", command, model));
  EXPECT_THAT(output,
              testing::AllOf(HasSubstr(model + " answered"), testing::Not(HasSubstr("hand-over"))));
  std::map<char, std::pair<std::vector<double>, std::vector<double>>> by_unit;
  const auto answers = test::read_columns(folder / "model" / table);
  for (const auto& [name, values] : test::read_columns(folder / "fem" / table)) {
    auto& [own, right] = by_unit[name.back()];
    std::ranges::copy(answers.at(name), std::back_inserter(own));
    std::ranges::copy(values, std::back_inserter(right));
  }
  double worst = 0;
  for (const auto& [unit, pair] : by_unit)
    worst = std::max(worst, relative_error(pair.first, pair.second));
  return worst;
}

void train(const Meshed& folder, const std::string& study) {
  const test::Outcome outcome = folder.run("run " + study);
  ASSERT_EQ(outcome.status, 0) << outcome.output;
}

TEST(OwnDevice, SurrogatesOfABallTakeOtherFieldsFrequenciesAndConductivities) {
  const Meshed folder("devices/ball", "-setnumber size 6");
  const std::string study = folder.study("order: 2", R"(
materials: {ball: {conductivity: 1e7}}
excitation: {applied_field: [0, 0, 1 mT]}
frequencies: [100 Hz, 400 Hz]
probes: {centre: [0, 0, 0], near: [8 mm, 0, 9 mm]}
solver: {check: false}
sweep: {grid: {materials.ball.conductivity: [6e6, 8e6, 1e7, 1.2e7], excitation.applied_field.0: [0, 1 mT]}}
dataset: {points: 300}
surrogates: {reduced: {}, mlp: {steps: 600}}
tolerance: 0.1)");
  train(folder, study);
  const std::string other = " --set materials.ball.conductivity=9e6 --set ";
  for (const char* table : {"probes.csv", "terminal.csv"}) {
    EXPECT_LT(difference(folder,
                         "solve " + study + other +
                             "'excitation.applied_field=[1, -2, 0.5]' --set sweep=null --set "
                             "surrogates=null --set frequencies=[250]",
                         "reduced", table),
              0.002);
  }
  EXPECT_LT(difference(folder, "solve " + study + other + "excitation.applied_field.0=0.5mT", "mlp",
                       "probes.csv"),
            0.05);
}

TEST(OwnDevice, AReducedCoilStepsInACircuitAsTheSolverDoes) {
  const Meshed folder("devices/coil");
  const std::string study =
      folder.study("order: 2, symmetry: {sides: flux_parallel}",
                   fmt::format(R"(
materials: {{coil: {{turns: 50, axis: [0, 0, 1]}}, ball: {{conductivity: 5e7}}}}
excitation: {{waveform: {}}}
time: {{end: 1 ms, step: 0.05 ms}}
probes: {{inside: [0, 0, 25 mm]}}
sweep: {{grid: {{materials.ball.conductivity: [3e7, 4e7, 5e7]}}}}
dataset: {{points: 10}}
surrogates: {{reduced: {{}}}})",
                               folder.write("i.csv", "t_ms,I_A\n0,0\n0.2,100\n1,0\n")));
  train(folder, study);
  EXPECT_LT(difference(folder,
                       "simulate " + study +
                           " --set materials.coil.turns=70 --set 'loop={kind: circuit, "
                           "capacitance: 1 mF, voltage: 100 V, resistance: 0.1}'",
                       "reduced", "loop.csv"),
            0.002);
  EXPECT_LT(std::abs(summary_in(folder / "fem").at("results").at("energy_imbalance").get<double>()),
            1e-3);
}

TEST(OwnDevice, AReducedModelTakesOtherSharesOfItsTerminals) {
  const Meshed folder("devices/bars");
  const std::string study = folder.study("order: 2", R"(
materials: {left: {conductivity: 1e7}, right: {conductivity: 2e7}}
terminals: {a: 1, b: -1}
sections: [b_end]
excitation: {current: 1 kA}
frequencies: [2 kHz]
probes: {between: [20 mm, 0, 0]}
solver: {check: false}
sweep: {grid: {materials.left.conductivity: [1e7, 1.5e7, 2e7]}}
dataset: {points: 50}
surrogates: {reduced: {}})");
  train(folder, study);
  EXPECT_LT(difference(folder, "solve " + study + " --set 'terminals={b: 3, a: 0.5}'", "reduced",
                       "terminal.csv"),
            0.001);
}

}  // namespace
}  // namespace fluxloop
