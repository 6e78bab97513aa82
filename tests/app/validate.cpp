#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

/// Those of the reference, and of the stored models.
const std::string walls = "--set mesh.air_width=0.2 --set mesh.air_height=0.2";

class Validate : public testing::Test {
 protected:
  /// Returns the summary.
  [[nodiscard]] nlohmann::json validate(const std::string& example, const std::string& measured,
                                        const std::string& options, int status = 0,
                                        int ranks = 0) const {
    const test::Outcome outcome = folder_.run(
        fmt::format("validate {} --measured {} {}",
                    test::source("examples/" + example + ".yaml").string(), measured, options),
        ranks);
    EXPECT_EQ(outcome.status, status) << outcome.output;
    return nlohmann::json::parse(test::content(folder_ / "out/summary.json"));
  }
  static std::string data(const std::string& name) { return test::source("tests/data/" + name); }

  test::Workspace folder_;
};

TEST_F(Validate, TheSolverAgreesWithAnotherCodeBetweenItsOwnOutputTimes) {
  const auto summary =
      validate("rail", data("rail/probes.csv"),
               walls + " --set mesh.air_length=0.25 --set sweep=null --set time.step=1ms");
  EXPECT_EQ(summary["answered_by"], "fem");
  EXPECT_EQ(summary["values"], 8 * 50 * 3);
  EXPECT_EQ(summary["groups"].size(), 8);
  EXPECT_LT(summary["rms_error"], 1e-3);
  EXPECT_GT(summary["correlation"], 0.9999);
  const auto table = test::read_columns(folder_ / "out/comparison.csv");
  EXPECT_EQ(table.at("measured_T"), test::read_vectors(data("rail/probes.csv")));
  EXPECT_LT(relative_error(table.at("model_T"), table.at("measured_T")), 3e-3);
  EXPECT_THAT(test::content(folder_ / "out/report.html"), HasSubstr("\"title\":\"throat\""));
}

TEST_F(Validate, TheGaussmeterBenchmarkPassesASyntheticTraceAndFailsItWithoutTheFactor) {
  const std::string coarse = "--set mesh.order=2";
  ASSERT_EQ(folder_
                .run(fmt::format("solve {} {} --set time.step=7us --out fine",
                                 test::source("examples/gaussmeter.yaml").string(), coarse))
                .status,
            0);
  const auto fine = test::read_columns(folder_ / "fine/probes.csv");
  std::string text = "# Synthetic: the solver's own field, scaled and delayed.\nTime (ms),B (mT)\n";
  for (std::size_t i = 0; i < fine.at("time_s").size(); ++i) {
    const double time = fine.at("time_s")[i];
    text +=
        fmt::format("{},{}\n", 1e3 * time + 0.1, (time > 5e-4 ? 1740 : 1000) * fine.at("Bz_T")[i]);
  }
  const std::string trace = folder_.write("synthetic.csv", text);
  const auto fitted = validate("gaussmeter", trace, coarse + " --set validation.fit_offset=true");
  EXPECT_NEAR(fitted["time_offset_s"].get<double>(), -1e-4, 1e-7);
  EXPECT_LT(fitted["peak_error"], 2e-3);
  for (const int ranks : {0, 2}) {
    std::filesystem::remove_all(folder_ / "out");
    const auto unscaled = validate("gaussmeter", trace,
                                   coarse + " --set validation={time_offset:\\ -1e-4}", 3, ranks);
    EXPECT_EQ(unscaled["passed"], false);
    EXPECT_NEAR(unscaled["peak_error"].get<double>(), 0.74 / 1.74, 2e-3);
    EXPECT_TRUE(std::filesystem::exists(folder_ / "out/report.html"));
  }
}

TEST_F(Validate, ANetworkAnswersWhatItKnowsAndHandsOverTheRest) {
  const std::string model = "--set sweep=null --model " + data("stored/1/rail.h5");
  const std::string trace = test::source("examples/trace.csv");
  const std::string between = model + " --set validation.time_offset=1us";
  const auto known = validate("rail", trace, between + " --set tolerance=0.1");
  EXPECT_EQ(known["answered_by"], "mlp");
  EXPECT_LT(known["rms_error"], 0.02);
  const auto other =
      validate("rail", trace, model + " --set mesh.order=2 --set excitation.scale=3", 3);
  EXPECT_EQ(other["answered_by"], "fem");
  EXPECT_TRUE(other.contains("hand_over"));
}

TEST_F(Validate, AReducedModelAnswersAtAnyTime) {
  const std::string options = "--set mesh.order=3 --set sweep=null";
  ASSERT_EQ(
      folder_
          .run(fmt::format("solve {} {} {} --set time.step=30us --out fem",
                           test::source("examples/rail_section.yaml").string(), options, walls))
          .status,
      0);
  const auto summary =
      validate("rail_section", "fem/probes.csv",
               options + " --set time.step=1ms --model " + data("stored/2/reduced.h5"));
  EXPECT_EQ(summary["answered_by"], "reduced");
  EXPECT_LT(summary["peak_error"], 1e-3);
}

TEST_F(Validate, AHullIsComparedAtTheTablesOwnPoints) {
  const auto summary =
      validate("hull", data("hull/signature.csv"),
               "--set sweep=null --set probes=null --model " + data("stored/1/hull.h5"));
  EXPECT_EQ(summary["values"], 600 * 3);
  EXPECT_EQ(summary["groups"][2]["name"], "Bz");
  EXPECT_LT(summary["rms_error"], 0.01);
}

TEST_F(Validate, BadInputWritesNothingAndAMeasurementIsNeverReplaced) {
  const std::string study = test::source("examples/gaussmeter.yaml");
  const std::string text = "time_s,Bz_T\n5,1\n6,2\n";
  const std::string trace = folder_.write("comparison.csv", text);
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "--measured is required"},
           {"--measured absent.csv", "absent.csv: no such file"},
           {"--measured comparison.csv", "none falls"},
           {"--measured comparison.csv --set validation.component=Bq", "Did you mean"},
           {"--measured comparison.csv --out .", "a result would replace it"}}) {
    const test::Outcome outcome = folder_.run(fmt::format("validate {} {}", study, options));
    EXPECT_EQ(outcome.status, 2) << options;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(folder_ / "out")) << options;
  }
  EXPECT_EQ(test::content(trace), text);
}

}  // namespace
}  // namespace fluxloop
