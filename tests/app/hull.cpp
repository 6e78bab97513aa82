#include <gmock/gmock.h>

#include <cmath>

#include "core/error.h"
#include "core/field_model.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

std::vector<double> signature_in(const std::filesystem::path& path,
                                 const std::string& suffix = "_nT") {
  const auto columns = test::read_columns(path);
  std::vector<double> values;
  for (std::size_t i = 0; i < 3 * columns.at("x_m").size(); ++i)
    values.push_back(columns.at(fmt::format("B{}{}", "xyz"[i % 3], suffix))[i / 3]);
  return values;
}

/// Fits 160 probes of a reference's first plane, and predicts its last.
class Extrapolate : public testing::Test {
 protected:
  /// `spoil` gets each value in nT and its number, and may return NaN to leave the cell empty.
  void write_survey(const std::string& reference,
                    const std::function<double(double, std::size_t)>& spoil,
                    std::size_t probes = 200) {
    const auto path = test::source("tests/data/hull/" + reference + ".csv");
    const auto columns = test::read_columns(path);
    const std::vector<double> flux = signature_in(path);
    const auto position = [&](std::size_t i) {
      return fmt::format("\n{},{},{}", columns.at("x_m")[i], columns.at("y_m")[i],
                         columns.at("z_m")[i]);
    };
    std::string measured = "x_m,y_m,z_m,Bx_nT,By_nT,Bz_nT";
    std::string points = "x_m,y_m,z_m";
    for (std::size_t i = 0; i < probes; ++i) {
      if ((i + i / 40) % 5 == 0) continue;
      measured += position(i);
      for (std::size_t k = 3 * i; k < 3 * i + 3; ++k) {
        const double value = spoil(flux[k], k);
        measured += std::isnan(value) ? "," : fmt::format(",{}", value);
      }
    }
    for (std::size_t i = 400; i < 600; ++i) points += position(i);
    std::ignore = folder_.write("measured.csv", measured);
    std::ignore = folder_.write("points.csv", points);
    truth_.assign(flux.begin() + 1200, flux.end());
  }

  void write_noisy_survey(const std::string& reference, double noise, std::size_t probes = 200) {
    write_survey(
        reference,
        [&](double value, std::size_t) { return value * (1 + noise * random_.normal()); }, probes);
  }

  [[nodiscard]] test::Outcome run(const std::string& options, int ranks = 0) const {
    return folder_.run("extrapolate measured.csv --at points.csv --overwrite " + options, ranks);
  }

  [[nodiscard]] double error(const std::string& options = "", int ranks = 0) const {
    const test::Outcome outcome = run(options, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return relative_error(signature_in(folder_ / "out/signature.csv"), truth_);
  }

  void expect_refusal(const std::string& options, const std::string& cause) const {
    const test::Outcome outcome = run(options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }

  test::Workspace folder_;
  Random random_{1, 0};
  std::vector<double> truth_;
};

TEST_F(Extrapolate, EachMethodWithSourcesReachesTheDeepestPlane) {
  write_noisy_survey("signature", 0);
  EXPECT_LT(error(), 0.0005);
  EXPECT_LT(error("--method dipoles"), 0.005);
  EXPECT_LT(error("--method cnn --set cnn.generations=0"), 0.01);
  write_noisy_survey("near_field", 0);
  EXPECT_LT(error(), 0.006);
  EXPECT_LT(error("--hull-box -40,40,-6,6,-2,8"), 0.006);
}

TEST_F(Extrapolate, TheFeedForwardBaselineFitsItsPlaneAndWarnsBeyondIt) {
  write_noisy_survey("signature", 0);
  EXPECT_THAT(folder_.output_of("extrapolate measured.csv --at points.csv --method mlp"),
              HasSubstr("200 of the points lie outside"));
  ASSERT_EQ(folder_.run("extrapolate measured.csv --at measured.csv --method mlp").status, 0);
  EXPECT_LT(relative_error(signature_in(folder_ / "out/signature.csv"),
                           signature_in(folder_ / "measured.csv")),
            0.01);
}

TEST_F(Extrapolate, ErrorBarsCoverTheTruthForFewProbesAndForMany) {
  for (const std::size_t probes : {200, 400}) {
    double covered = 0;
    for (int trial = 0; trial < 6; ++trial) {
      write_noisy_survey("signature", 0.05, probes);
      EXPECT_LT(error(), 0.012);
      const std::vector<double> flux = signature_in(folder_ / "out/signature.csv");
      const std::vector<double> deviations = signature_in(folder_ / "out/signature.csv", "_std_nT");
      for (std::size_t i = 0; i < flux.size(); ++i)
        covered += std::abs(flux[i] - truth_[i]) < 1.96 * deviations[i] ? 1 : 0;
    }
    EXPECT_NEAR(covered / 3600, 0.94, 0.05) << probes;
  }
}

TEST_F(Extrapolate, GapsOutliersAndAnOffsetTogetherCostLittle) {
  write_survey("signature", [&](double value, std::size_t index) {
    if (index % 7 == 0) return std::nan("");
    return index % 50 == 1 ? 9000 : value * (1 + 0.05 * random_.normal()) + 50;
  });
  EXPECT_LT(error(), 0.012);
}

TEST_F(Extrapolate, OneComponentOnAPlanePutsTheSourcesOnTheOriginsSideAndSaysSo) {
  for (int trial = 0; trial < 3; ++trial) {
    write_survey("signature", [&](double value, std::size_t index) {
      return index % 3 == 2 ? value * (1 + 0.02 * random_.normal()) : std::nan("");
    });
    EXPECT_LT(error(), 0.1);  // On the wrong side it is above 1.
  }
  EXPECT_THAT(run("").output, HasSubstr("either side"));
  expect_refusal("--method cnn", "cannot infer");
}

TEST_F(Extrapolate, TheSearchGivesTheSameNetworkOnAnyNumberOfRanks) {
  write_noisy_survey("signature", 0.05);
  const std::string options = "--method cnn --set 'cnn={population: 4, generations: 2}'";
  const double alone = error(options);
  EXPECT_LT(alone, 0.03);
  EXPECT_EQ(error(options, 3), alone);
}

TEST_F(Extrapolate, AStoredFitAnswersAsAFieldModel) {
  write_noisy_survey("signature", 0);
  for (const std::string method : {"bayesian", "dipoles", "cnn --set cnn.generations=0"}) {
    ASSERT_EQ(run("--method " + method).status, 0);
    const std::string name = method.substr(0, method.find(' '));
    const std::string output = folder_.output_of(
        fmt::format("solve '{}' --set probes=points.csv --model out/models/{}.h5 --out again",
                    test::source("examples/hull.yaml").string(), name));
    EXPECT_THAT(output, HasSubstr(name + " answered"));
    EXPECT_LT(relative_error(signature_in(folder_ / "again/signature.csv"),
                             signature_in(folder_ / "out/signature.csv")),
              1e-8);
  }
}

TEST_F(Extrapolate, TheEarthsFieldIsNoticedAndCanBeTakenOut) {
  write_survey("signature", [](double value, std::size_t index) {
    return value + std::array{30000, 8000, 40000}[index % 3];
  });
  expect_refusal("--method dipoles", "Earth's field");
  expect_refusal("--background 30000,8000,40000", "a bare number is in T");
  EXPECT_LT(error("--background 30000nT,8uT,40000nT"), 0.0005);
  EXPECT_LT(error("--background 0,0,0"), 0.01);
}

TEST_F(Extrapolate, BadInputNamesTheMend) {
  write_noisy_survey("signature", 0);
  expect_refusal("--method bayes", "bayesian");
  expect_refusal("--hull-box 1,2,3", "6 numbers");
  expect_refusal("--hull-box -40,40,-4,4,0,21", "measured.csv: point");
  std::ignore = folder_.write("points.csv", "x_m,y_m,z_m\n0,0,30\n10,1,1\n");
  expect_refusal("", "point 2 at (10, 1, 1) m lies among the sources");
  write_noisy_survey("signature", 0, 8);
  expect_refusal("", "too few");
  std::ignore = folder_.write("measured.csv", "x_m,y_m,z_m,Bx,By,Bz\n1,2,3,4,5,6\n");
  expect_refusal("", "needs a unit in its name, such as Bx_nT");
}

TEST(HullJob, TrainsAModelThatAnswersBetweenItsCasesAndKnowsItsLimits) {
  const test::Workspace folder;
  ASSERT_EQ(folder.run("example hull").status, 0);
  const std::string study =
      "hull.yaml --set surrogates.reduced=null --set mesh.refinement=0.5 --set "
      "surrogates.mlp.steps=2000 --set tolerance=0.1 "
      "--set dataset.points=4000 --set "
      "'sweep.grid={mesh.scale: [0.8, 0.9, 1, 1.1, 1.2],  excitation.heading: [0, 180 deg]}'";
  const test::Outcome trained = folder.run("run " + study, 2);
  ASSERT_EQ(trained.status, 0) << trained.output;
  const std::string unseen = fmt::format("solve {} --set mesh.scale=0.93 ", study);
  ASSERT_EQ(folder.run(unseen + "--out fem").status, 0);
  EXPECT_THAT(folder.output_of(unseen + "--out net --model out/models/mlp.h5"),
              HasSubstr("mlp answered"));
  EXPECT_LT(relative_error(signature_in(folder / "net/signature.csv"),
                           signature_in(folder / "fem/signature.csv")),
            0.03);
  // Two opposite headings do not span the field of the one between them.
  EXPECT_THAT(folder.output_of(
                  unseen + "--out net --model out/models/mlp.h5 --set excitation.heading=90deg"),
              HasSubstr("cannot tell its error"));
  EXPECT_THAT(folder.output_of(unseen +
                               "--out net --model out/models/mlp.h5 --set 'probes={p: [0, 0, 5]}'"),
              HasSubstr("nearer to the device"));
}

}  // namespace
}  // namespace fluxloop
