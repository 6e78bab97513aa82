#include <gmock/gmock.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Each name as a table of probes gives it, and as a table of results must.
const std::vector<std::pair<std::string, std::string>> names{
    {"=1+1", "'=1+1"},
    {"@SUM(A1)", "'@SUM(A1)"},
    {"-x", "'-x"},
    {"</script><script>alert(1)", "</script><script>alert(1)"},
    {"$(touch made)", "$(touch made)"},
    {R"("say ""a, b""")", R"("say ""a, b""")"},
    {"l'été à 3 µs", "l'été à 3 µs"},
    {"\"#1\"", "\"#1\""},
    {"caf\xe9", "caf\xe9"}};

/// A stored network answers for the rail at such probes, in a folder with such a name.
class OddNames : public testing::Test {
 protected:
  void SetUp() override {
    std::string table = "probe,x_mm,y_mm,z_mm\n";
    for (std::size_t i = 0; i < names.size(); ++i)
      table += fmt::format("{},{},0,0\n", names[i].first, 30 + i);
    std::filesystem::create_directory(folder_ / place);
    std::ignore = folder_.write(place + "/at.csv", table);
    run("solve", "solved", "");
  }

  void run(const std::string& command, const std::string& out, const std::string& options) const {
    const test::Outcome outcome = folder_.run(
        fmt::format("{0} '{1}' --model '{2}' --set tolerance=10 --set "
                    "materials.rail.conductivity=5e7 --set 'probes={3}/at.csv' --out '{3}/{4}' {5}",
                    command, test::source("examples/rail.yaml").string(),
                    test::source("tests/data/stored/1/rail.h5").string(), place, out, options));
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_FALSE(std::filesystem::exists(folder_ / "made"));
  }

  [[nodiscard]] std::string result(const std::string& name) const {
    return test::content(folder_ / place / name);
  }

  void expect_text_in_table(const std::string& name) const {
    for (const auto& [given, written] : names)
      EXPECT_THAT(result(name), HasSubstr('\n' + written + ','));
  }

  void expect_text_in_report(const std::string& name) const {
    EXPECT_THAT(result(name), HasSubstr(R"(\u003c/script>\u003cscript>alert(1))"));
    EXPECT_THAT(result(name), Not(HasSubstr("<script>alert")));
    EXPECT_THAT(result(name), Not(HasSubstr("<b>é")));
  }

  const std::string place = "<b>é $(touch made)";
  const std::string solved = place + "/solved/probes.csv";
  test::Workspace folder_;
};

TEST_F(OddNames, TheyStayTextInTheProbesTable) {
  expect_text_in_table("solved/probes.csv");
}

TEST_F(OddNames, ValidationReadsThemBackAndKeepsThemAsText) {
  run("validate", "all", fmt::format("--measured '{}'", solved));
  expect_text_in_table("all/comparison.csv");
  expect_text_in_report("all/report.html");
  run("validate", "one", fmt::format("--measured '{}' --set validation.probe==1+1", solved));
  EXPECT_THAT(result("one/summary.json"), HasSubstr("\"name\": \"=1+1\""));
}

TEST_F(OddNames, ACalibrationReadsThemBackAndKeepsThemAsText) {
  run("simulate", "fit",
      fmt::format("--set 'loop={{kind: calibration, measured: \"{}\", fit: "
                  "[materials.rail.conductivity]}}'",
                  solved));
  expect_text_in_table("fit/loop.csv");
  expect_text_in_report("fit/report.html");
}

TEST(OddNamesInAStudy, TheResolvedStudyHasTheSameProbes) {
  const Study study = test::example(
      "rail",
      {R"(probes={"=1+1": [0, 0, 0], "a: #b": [0, 0, 0], "*é 'c'": [0, 0, 0], "null": [0, 0, 0]})"});
  const Study again(parse_document(study.resolved(), "resolved.yaml", ""), {});
  EXPECT_THAT(again.base().probes->names, testing::ElementsAre("=1+1", "a: #b", "*é 'c'", "null"));
}

}  // namespace
}  // namespace fluxloop
