#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

#include "core/error.h"
#include "core/field_model.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

/// One small run on two ranks, which all the tests look at.
class Commands : public testing::Test {
 protected:
  static constexpr const char* study =
      "rail.yaml --set surrogates.reduced=null --set mesh.order=3 --set surrogates.mlp.steps=2500 "
      "--set tolerance=0.1 --set "
      "'sweep.grid={excitation.scale: [1, 2], "
      "materials.rail.conductivity: [3e7, 4e7, 4.5e7, 5.3e7]}'";

  static void SetUpTestSuite() {
    folder = std::make_unique<test::Workspace>();
    ASSERT_EQ(folder->run("example rail").status, 0);
    log = run("run", "--out two", 2);
  }
  static void TearDownTestSuite() { folder.reset(); }

  static std::string run(const std::string& command, const std::string& options, int ranks = 0) {
    const test::Outcome outcome =
        folder->run(fmt::format("{} {} {}", command, study, options), ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output;
  }

  static void expect_same(const std::string& a, const std::string& b,
                          const std::string& part = "") {
    const test::Outcome outcome = folder->shell(fmt::format("h5diff -c {} {} {}", a, b, part));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
  }

  static std::string content(const std::string& name) { return test::content(*folder / name); }

  static inline std::unique_ptr<test::Workspace> folder;
  static inline std::string log;
};

TEST_F(Commands, RunLogsPlainProgressAndLeavesOnlyItsResults) {
  EXPECT_THAT(log, HasSubstr("8 of 8 cases"));
  EXPECT_EQ(log.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_EQ(
      folder->shell("cd two && find . -type f | LC_ALL=C sort").output,
      "./dataset.h5\n./models/mlp.h5\n./report.html\n./study.resolved.yaml\n./summary.json\n");
}

TEST_F(Commands, TheDatasetAndTheModelDoNotDependOnTheRanks) {
  run("run", "--out one");
  expect_same("one/dataset.h5", "two/dataset.h5");
  expect_same("one/models/mlp.h5", "two/models/mlp.h5");
  run("sweep", "--out many", 10);
  expect_same("many/dataset.h5", "two/dataset.h5");
}

TEST_F(Commands, TheDatasetAloneTrainsTheModelThatTheStreamDid) {
  ASSERT_EQ(folder->run("example rail --out moved").status, 0);
  const test::Outcome outcome = folder->shell(
      fmt::format("mv pulse.csv away.csv; (cd moved && fluxloop train {} --dataset "
                  "../two/dataset.h5); status=$?; mv away.csv pulse.csv; exit $status",
                  study));
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  expect_same("moved/out/models/mlp.h5", "two/models/mlp.h5", "/content");
  EXPECT_EQ(
      folder->run(fmt::format("train {} --dataset two/dataset.h5 --set mesh.rail_width=7mm", study))
          .status,
      2);
}

TEST_F(Commands, TheModelAnswersAnUnseenCaseWithinItsEstimateAndLoadsNoHeavyLibrary) {
  const std::string unseen = "--set excitation.scale=1.37 --set materials.rail.conductivity=3.6e7";
  run("solve", unseen + " --out swap", 2);
  const std::vector<double> expected = test::read_vectors(*folder / "swap/probes.csv");
  const auto [status, loaded] = folder->shell(fmt::format(
      "LD_DEBUG=files fluxloop solve {} {} --out swap --model two/models/mlp.h5", study, unseen));
  ASSERT_EQ(status, 0);
  EXPECT_THAT(loaded, HasSubstr("libfluxloop_mlp.so"));
  for (const char* library : {"libtorch", "libdeal", "libpetsc"})
    EXPECT_EQ(loaded.find(library), std::string::npos) << library;

  const std::string summary = content("swap/summary.json");
  ASSERT_THAT(summary, HasSubstr("\"answered_by\": \"mlp\""));
  const double estimate = std::stod(summary.substr(summary.find("error_estimate") + 16));
  const std::vector<double> answer = test::read_vectors(*folder / "swap/probes.csv");
  double worst = 0;
  for (std::size_t first = 0; first < answer.size(); first += 3 * 50) {
    worst = std::max(worst, relative_error(std::span(answer).subspan(first, 3 * 50),
                                           std::span(expected).subspan(first, 3 * 50)));
  }
  EXPECT_LT(worst, estimate);
  EXPECT_LT(worst, 0.03);
  EXPECT_FALSE(std::filesystem::exists(*folder / "swap/terminal.csv"));
}

TEST_F(Commands, WhatTheModelWasNotTrainedForGoesToTheSolverWithTheReason) {
  for (const auto& [change, reason] : std::vector<std::pair<std::string, std::string>>{
           {"materials.rail.conductivity=1e7", "outside the range"},
           {"mesh.rail_width=7mm", "mesh.rail_width"},
           {"tolerance=1e-6", "above the tolerance"}}) {
    EXPECT_THAT(run("solve", "--out handed --model two/models/mlp.h5 --set " + change),
                HasSubstr(reason));
    EXPECT_THAT(content("handed/summary.json"), HasSubstr("\"answered_by\": \"fem\""));
    run("solve", "--out direct --set " + change);
    EXPECT_EQ(content("handed/probes.csv"), content("direct/probes.csv"));
  }
}

TEST_F(Commands, ADamagedModelIsRefusedOrUnharmed) {
  const std::string options = fmt::format("solve {} --out damaged --model broken.h5", study);
  run("solve", "--out whole --model two/models/mlp.h5");
  const std::size_t size = std::filesystem::file_size(*folder / "two/models/mlp.h5");
  Random random(1, 0);
  for (int trial = 0; trial < 40; ++trial) {
    const std::size_t at = random.below(size);
    ASSERT_EQ(folder->shell(fmt::format("head -c {} two/models/mlp.h5 > broken.h5", at)).status, 0);
    EXPECT_EQ(folder->run(options).status, 2) << at;
    ASSERT_EQ(folder
                  ->shell(fmt::format(
                      "printf Z >> broken.h5; tail -c +{} two/models/mlp.h5 >> broken.h5", at + 2))
                  .status,
              0);
    const int status = folder->run(options).status;
    EXPECT_TRUE(status == 2 ||
                (status == 0 && content("damaged/probes.csv") == content("whole/probes.csv")))
        << at;
  }
}

TEST_F(Commands, ARunThatFailsLeavesEarlierResultsAlone) {
  ASSERT_EQ(folder->shell("cp -r two kept").status, 0);
  // Writes past the limit fail as they do on a full disk.
  const test::Outcome outcome = folder->shell(
      fmt::format("trap '' XFSZ; ulimit -f 5000; fluxloop sweep {} --out kept", study));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("cannot write"));
  EXPECT_EQ(folder->shell("diff -r two kept").status, 0);
}

TEST_F(Commands, AVeryShortTrainingIsPoorButNotWild) {
  run("train", "--dataset two/dataset.h5 --out short --set surrogates.mlp.steps=100");
  const std::string summary = content("short/summary.json");
  EXPECT_LT(std::stod(summary.substr(summary.find("field_error") + 13)), 0.3);
}

TEST_F(Commands, ATrainingThatDivergesKeepsTheSweepAndTheBestWeights) {
  const test::Outcome outcome = folder->run(fmt::format(
      "run {} --out wild --set 'surrogates.mlp={{learning_rate: 1, layers: 12, steps: 100}}'",
      study));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, HasSubstr("diverged"));
  expect_same("wild/dataset.h5", "two/dataset.h5", "/samples");
  EXPECT_THAT(run("solve", "--model wild/models/mlp.h5 --out wild"),
              HasSubstr("above the tolerance"));
}

TEST_F(Commands, ARankStartsNoThreadsToComputeWith) {
  // The one thread besides the main one is MPI's listener, which sleeps. Threads that compute
  // would stay, so one look that catches another in passing does not count.
  const test::Outcome outcome = folder->shell(fmt::format(
      "OMP_NUM_THREADS=8 fluxloop run {} --set surrogates.mlp.steps=300 --out threads & "
      "while kill -0 $! 2> /dev/null; do ls /proc/$!/task 2> /dev/null | wc -l; sleep 0.05; "
      "done > counts; wait $!",
      study));
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  std::istringstream text(content("counts"));
  std::vector<int> counts(std::istream_iterator<int>(text), {});
  ASSERT_GT(counts.size(), 5);
  std::ranges::sort(counts, std::greater());
  EXPECT_THAT(counts[1], testing::AnyOf(1, 2));
}

}  // namespace
}  // namespace fluxloop
