#include <gmock/gmock.h>

#include "core/error.h"
#include "core/field_model.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

/// A small sweep of the cross-section, which all the tests train on.
class Section2d : public testing::Test {
 protected:
  static constexpr const char* study =
      "rail_section.yaml --set dataset.points=10 --set tolerance=10 --set "
      "mesh.air_width=0.2 --set mesh.air_height=0.2 --set "
      "'sweep.grid={materials.rail.conductivity: [3e7, 4e7, 4.5e7, 5.3e7]}'";

  static void SetUpTestSuite() {
    folder = std::make_unique<test::Workspace>();
    ASSERT_EQ(folder->run("example rail_section").status, 0);
    ASSERT_EQ(folder->run(fmt::format("sweep {} --out data", study)).status, 0);
    ASSERT_EQ(folder->run(fmt::format("solve {} --out fem", study)).status, 0);
  }
  static void TearDownTestSuite() { folder.reset(); }

  static test::Outcome train(const std::string& out, const std::string& settings,
                             const std::string& command = "train --dataset data/dataset.h5") {
    return folder->run(fmt::format(
        "{} {} --out {} --overwrite --set 'surrogates={{mlp: {{width: 32, layers: 3, {}}}}}'",
        command, study, out, settings));
  }

  /// Against the solver, at the probes.
  static double error_of(const std::string& out) {
    EXPECT_THAT(
        folder->output_of(fmt::format("solve {0} --model {1}/models/mlp.h5 --out {1}", study, out)),
        HasSubstr("mlp answered"));
    return relative_error(test::read_vectors(*folder / (out + "/probes.csv")),
                          test::read_vectors(*folder / "fem/probes.csv"));
  }

  static constexpr const char* potential =
      "inputs: plain, output: potential, activation: tanh, loss: mse, batch: 256";
  static inline std::unique_ptr<test::Workspace> folder;
};

TEST_F(Section2d, AnExactPhysicsLossBringsTheCurlOfAPotentialCloserWhereLabelsAreScarce) {
  const auto error_with = [](const std::string& physics) {
    EXPECT_EQ(
        train("a", fmt::format("{}, steps: 1200, physics: {{{}}}", potential, physics)).status, 0);
    return error_of("a");
  };
  const double on_data_alone = error_with("weight: 0");
  EXPECT_LT(on_data_alone, 0.3);
  EXPECT_LT(error_with("weight: 0.2"), 0.8 * on_data_alone);
  EXPECT_LT(error_with("weight: 0.2, domain: time"), 0.8 * on_data_alone);
  // The true field does not satisfy this source, so it need not help.
  EXPECT_LT(error_with("weight: 0.2, source: skin_depth"), 0.3);
}

TEST_F(Section2d, FeaturesLearnItTooWithThePhysicsLossOnB) {
  ASSERT_EQ(train("b", "steps: 1000, batch: 256, physics: {weight: 0.2}").status, 0);
  EXPECT_LT(error_of("b"), 0.03);
}

TEST_F(Section2d, TheModelDependsOnNeitherTheThreadsNorWhereTheSnapshotsCameFrom) {
  const std::string settings = fmt::format(
      "{}, steps: 100, test_share: 0.2, physics: {{weight: 0.2, points: 3}}", potential);
  ASSERT_EQ(train("one", settings).status, 0);
  ASSERT_EQ(train("two", settings + ", threads: 2", "run").status, 0);
  EXPECT_EQ(folder->shell("h5diff one/models/mlp.h5 two/models/mlp.h5 /content").status, 0);
  EXPECT_THAT(test::content(*folder / "one/summary.json"),
              testing::AllOf(HasSubstr("random_split"), HasSubstr("mape_percent")));
}

TEST_F(Section2d, ANetworkThatSaturatesCountsAsDiverged) {
  const test::Outcome outcome =
      train("wild", fmt::format("{}, optimiser: adam, learning_rate: 1, steps: 200", potential));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("diverged"));
}

TEST_F(Section2d, AModelOfFewCasesAnswersOnlyBetweenThem) {
  ASSERT_EQ(train("few", "cases: 1, steps: 50").status, 0);
  int answered = 0;
  for (const char* value : {"3e7", "5.3e7"}) {
    const std::string output = folder->output_of(fmt::format(
        "solve {} --set materials.rail.conductivity={} --model few/models/mlp.h5 --out few", study,
        value));
    answered += output.find("mlp answered") != std::string::npos ? 1 : 0;
  }
  EXPECT_LE(answered, 1);
}

TEST_F(Section2d, SettingsThatCannotWorkAreRefused) {
  for (const auto& [settings, cause] : std::vector<std::pair<std::string, std::string>>{
           {"activation: relu, physics: {weight: 0.2}", "ReLU has no second derivative"},
           {"physics: {weight: 1.5}", "out of range"},
           {"physics: {weight: -0.1}", "out of range"},
           {"physics: {weight: 1}", "the data play no part"},
           {"physics: {weight: 0.2, harmonics: 25}", "no harmonic above 24"},
           {"physics: {weight: 0.2, source: skin_depth}", "output: potential"},
           {"physics: {domain: time}", "physics.weight: this setting is missing"},
           {"output: potential", "inputs: plain"}}) {
    const test::Outcome outcome = train("refused", settings);
    EXPECT_EQ(outcome.status, 2) << settings;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
  EXPECT_THAT(folder->output_of("check rail_section.yaml --set 'probes={p: [0, 0, 0]}'", 2),
              HasSubstr("a list of 2 numbers"));
  EXPECT_THAT(folder->output_of("check rail_section.yaml --set probes=" +
                                    folder->write("p.csv", "x_mm,y_mm,z_mm\n1,2,5\n"),
                                2),
              HasSubstr("has no z"));
}

}  // namespace
}  // namespace fluxloop
