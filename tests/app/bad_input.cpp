#include <gmock/gmock.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

class BadInput : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(folder_.run("example rail").status, 0); }

  void expect_refusal(const std::string& arguments, const std::string& cause, int ranks = 0) const {
    const test::Outcome outcome = folder_.run(arguments, ranks);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.output, HasSubstr(cause)) << arguments;
    EXPECT_EQ(outcome.output.find("error:"), outcome.output.rfind("error:")) << outcome.output;
    EXPECT_FALSE(std::filesystem::exists(folder_ / "out")) << arguments;
  }

  test::Workspace folder_;
};

TEST_F(BadInput, EveryCommandNamesTheCauseAndWritesNothing) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"materials.armature={conductivty: 1}",
       "materials.armature.conductivty: unknown key. Did you mean \"conductivity\"?"},
      {"mesh.rail_widht=1", "Did you mean \"rail_width\"?"},
      {"materials.steel={conductivity: 1}", "materials.steel: unknown key"},
      {"mesh.rail_width=6 ms", "mesh.rail_width: \"ms\" is the wrong unit"},
      {"mesh.rail_width=6", "a bare number is in m"},
      {"materials.rail.conductivity=-1", "materials.rail.conductivity: -1 S/m is out of range"},
      {"excitation.scale=.nan", "excitation.scale: \".nan\" is not a finite number"},
      {"sweep.grid={}", "the grid is empty"},
      {"sweep.grid={excitation.scale: []}", "sweep.grid.excitation.scale: it needs a list"},
      {"sweep.grid={excitation.scal: [1]}", "Did you mean \"excitation.scale\"?"},
      {"sweep.grid={materials.rail.conductivity: [1e7, -1]}", "case 1"},
      {"sweep.grid={mesh.armature_position: [70 mm, 149 mm]}", "past the end of the rails"},
      {"mesh.rail_spacing=5 mm", "overlap"},
      {"probes.bore=[40, 0, 0]", "probes.bore: (40, 0, 0) m lies outside the domain"},
      {"excitation.waveform=absent.csv", "there is no file \"absent.csv\""},
      {"time.end=3 ms", "more than one sample"},
      {"time.step=1e-12", "limit"},
      {"surrogates={../up: {method: mlp}}", "cannot be a model's"},
      {"time={end: 1 ms},", "not valid YAML (a stray comma)"},
      {"physics=[", "not valid YAML"}};
  for (const auto& [change, cause] : faults) {
    for (const char* command : {"check", "solve", "sweep", "run"}) {
      expect_refusal(fmt::format("{} rail.yaml --set '{}'", command, change), cause);
    }
  }
}

TEST_F(BadInput, AFaultInAFileIsNamedWithItsLine) {
  ASSERT_EQ(
      folder_.shell("sed 's/armature: {conductivity/armature: {conductivty/' rail.yaml > slip.yaml")
          .status,
      0);
  expect_refusal("check slip.yaml", "slip.yaml:10: materials.armature.conductivty");
}

TEST_F(BadInput, TheCommandLineIsChecked) {
  expect_refusal("", "give a command");
  expect_refusal("solve", "STUDY");
  expect_refusal("solve absent.yaml", "absent.yaml: no such file");
  expect_refusal("solve rail.yaml --set scale", "dotted.key=VALUE");
  expect_refusal("solve rail.yaml --model pulse.csv",
                 "pulse.csv: the file is cut off, damaged or not");
  expect_refusal("solve rail.yaml --out pulse.csv", "cannot write there");
  expect_refusal("example rial", "rail");
  expect_refusal("run rail.yaml --set sweep=null", "at least two cases");
  expect_refusal("solve rail.yaml --set mesh.refinement=20", "GB");
}

TEST_F(BadInput, ManyRanksGiveOneMessage) {
  expect_refusal("sweep rail.yaml --set time.end=-1", "time.end", 3);
  expect_refusal("run rail.yaml --set surrogates=null", "none to train", 3);
}

TEST_F(BadInput, NoCommandOverwritesAFileOfTheUsers) {
  const std::string probes = "x_m,y_m,z_m\n0,0,0\n";
  const std::string path = folder_.write("probes.csv", probes);
  expect_refusal("solve rail.yaml --set probes=probes.csv --out .", "a result would replace it");
  EXPECT_EQ(test::content(path), probes);
  std::ignore = folder_.write("rail.yaml", "mine");
  expect_refusal("example rail", "a different file");
  EXPECT_EQ(test::content(folder_ / "rail.yaml"), "mine");
}

TEST(Manual, TheSettingsPageIsWhatTheProgramPrints) {
  EXPECT_EQ(test::Workspace().output_of("settings"),
            test::content(test::source("docs/settings.md")));
}

}  // namespace
}  // namespace fluxloop
