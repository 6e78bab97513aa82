#include <gmock/gmock.h>

#include <complex>

#include "core/error.h"
#include "core/field_model.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

constexpr const char* former_box = " --set mesh.air_width=0.2 --set mesh.air_height=0.2";

std::string argument(const std::string& path) {
  return fmt::format("'{}'", test::source(path).string());
}

/// The error of a stored model's answer to an example, against that example's reference.
double error_of(const std::string& model, const std::string& example, const std::string& table,
                const std::string& options = "") {
  const test::Workspace folder;
  const test::Outcome outcome = folder.run(fmt::format(
      "solve {} {} --set tolerance=10 --model {}", argument("examples/" + example + ".yaml"),
      options, argument("tests/data/stored/1/" + model)));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("answered, and expects"));
  return relative_error(
      test::read_vectors(folder / ("out/" + table)),
      test::read_vectors(test::source(fmt::format("tests/data/{}/{}", example, table))));
}

TEST(FormatVersion1, ItsModelsStillGiveTheReferenceFields) {
  EXPECT_LT(error_of("rail.h5", "rail", "probes.csv"), 0.02);
  for (const char* model : {"hull.h5", "bayesian.h5", "cnn.h5", "dipoles.h5"}) {
    EXPECT_LT(error_of(model, "hull", "signature.csv"), 0.05) << model;
  }
}

TEST(FormatVersion1, ItsFeedForwardFitStillGivesAProbeThatItWasFittedTo) {
  const test::Workspace folder;
  const test::Outcome outcome = folder.run(
      fmt::format("solve {} --set tolerance=10 --set 'probes={{p: [-22.5, -10, 20]}}' --model {}",
                  argument("examples/hull.yaml"), argument("tests/data/stored/1/mlp.h5")));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("mlp answered"));
  const std::vector<double> reference =
      test::read_vectors(test::source("tests/data/hull/signature.csv"));
  EXPECT_LT(relative_error(test::read_vectors(folder / "out/signature.csv"),
                           std::span(reference).subspan(45, 3)),
            0.02);
}

TEST(FormatVersion2, ItsModelsOfTheCrossSectionStillGiveTheSolversField) {
  const test::Workspace folder;
  const std::string solve =
      fmt::format("solve {} --set mesh.order=3 --set sweep=null --set tolerance=10",
                  argument("examples/rail_section.yaml"));
  ASSERT_EQ(folder.run(solve + former_box + " --out fem").status, 0);
  for (const auto& [name, allowed] :
       {std::pair{"reduced", 0.001}, std::pair{"features", 0.01}, std::pair{"potential", 0.05}}) {
    const test::Outcome outcome = folder.run(fmt::format(
        "{} --model {}", solve, argument(fmt::format("tests/data/stored/2/{}.h5", name))));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.output, HasSubstr("answered, and expects"));
    EXPECT_THAT(outcome.output, HasSubstr("was made when the defaults were mesh.air_"));
    EXPECT_LT(relative_error(test::read_vectors(folder / "out/probes.csv"),
                             test::read_vectors(folder / "fem/probes.csv")),
              allowed)
        << name;
  }
}

TEST(FormatVersion2, ANetworkWhoseSweepMovedAProbeStillAnswers) {
  EXPECT_THAT(
      test::Workspace().output_of(fmt::format(
          "solve {} --set mesh.order=3 --set sweep=null --set tolerance=10 --model {}",
          argument("examples/rail_section.yaml"), argument("tests/data/stored/2/moving_probe.h5"))),
      HasSubstr("mlp answered"));
}

TEST(FormatVersion2, ItsReducedHullStillGivesTheReferenceField) {
  EXPECT_LT(error_of("../2/hull.h5", "hull", "signature.csv", "--set mesh.refinement=0.5"), 0.01);
}

TEST(FormatVersion2, ItsModelsOfAMeshedBallStillGiveTheClosedForm) {
  const std::complex x = 0.01 * std::sqrt(std::complex(0.0, 2000 * std::numbers::pi * mu0 * 1e7));
  for (const std::string name : {"reduced", "mlp"}) {
    const test::Workspace folder;
    const test::Outcome outcome =
        folder.run(fmt::format("solve {} --model {}", argument("tests/data/stored/2/ball.yaml"),
                               argument("tests/data/stored/2/ball_" + name + ".h5")));
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.output, HasSubstr("answered, and expects"));
    const auto columns = test::read_columns(folder / "out/probes.csv");
    EXPECT_LT(std::abs(std::complex(columns.at("Bz_re_T").at(0), columns.at("Bz_im_T").at(0)) -
                       x / std::sinh(x)),
              0.005)
        << name;
  }
}

/// Each of these was trained on conductivities that rise together.
TEST(FormatVersions2And3, ANetworkAnswersAlongItsDesignAndHandsOverOffIt) {
  for (const auto& [model, box] :
       {std::pair{"2/diagonal.h5", former_box}, std::pair{"3/diagonal.h5", ""}}) {
    for (const auto& [armature, verdict] :
         {std::pair{1.9e7, "mlp answered"}, std::pair{3e7, "The solver answered"}}) {
      const test::Workspace folder;
      const std::string solve = fmt::format(
          "solve {} --set sweep=null --set materials.rail.conductivity=3.18e7 --set "
          "materials.armature.conductivity={}{}",
          argument("examples/rail_section.yaml"), armature, box);
      ASSERT_EQ(folder.run(solve + " --out fem").status, 0);
      const test::Outcome outcome = folder.run(
          fmt::format("{} --model {}", solve, argument(std::string("tests/data/stored/") + model)));
      EXPECT_EQ(outcome.status, 0);
      EXPECT_THAT(outcome.output, HasSubstr(verdict)) << model;
      EXPECT_LT(relative_error(test::read_vectors(folder / "out/probes.csv"),
                               test::read_vectors(folder / "fem/probes.csv")),
                0.005);
    }
  }
}

TEST(FormatVersion1, ItsDatasetStillTrains) {
  const test::Outcome outcome = test::Workspace().run(
      fmt::format("train {} --set surrogates.mlp.steps=50 --dataset {}",
                  argument("examples/rail.yaml"), argument("tests/data/stored/1/dataset.h5")));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("worst of 1 held-out"));
}

}  // namespace
}  // namespace fluxloop
