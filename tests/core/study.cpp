#include "core/study.h"

#include <gmock/gmock.h>

#include <set>

#include "core/error.h"
#include "core/scope.h"
#include "core/text.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using test::example;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Study, TheRailExampleHasEightyCasesInThirteenRatiosOfConductivity) {
  const Study study = example("rail");
  EXPECT_EQ(study.design().size(), 80);
  EXPECT_EQ(study.survey().groups.size(), 13);
  EXPECT_EQ(study.survey().frames, 50);
  EXPECT_THAT(study.survey().values[17], ElementsAre(1, 5.3e7, 2.04e7));
}

TEST(Study, TheResolvedStudyResolvesToItself) {
  const test::Workspace folder;
  const Study study = example(
      "rail", {"probes={'a: b': [1 mm, 0, 0], 'null': [0, 0, 0]}", "dataset.grid=[2, 3, 4]"});
  EXPECT_EQ(Study(folder.write("s.yaml", study.resolved())).resolved(), study.resolved());
}

TEST(Study, AnOverrideReplacesAValueWholeAndNullRemovesIt) {
  EXPECT_THAT(example("rail", {"probes={p: [0, 0, 0]}"}).base().probes->names, ElementsAre("p"));
  EXPECT_EQ(example("rail", {"probes.bore=null"}).base().probes->names.size(), 7);
  EXPECT_EQ(example("rail", {"probes.bore.1=2 mm"}).base().probes->points[0][1], 0.002);
  EXPECT_EQ(example("rail", {"sweep=null"}).design().size(), 1);
  EXPECT_EQ(example("rail", {"sweep.grid.excitation.scale=[1, 3]"}).design().size(), 32);
  EXPECT_EQ(example("rail", {"sweep.grid.mesh.rail_width=[5 mm, 7 mm]"}).design().size(), 160);
  EXPECT_EQ(example("rail", {"MESH.Rail_Length=0.1"}).base().number("mesh.rail_length"), 0.1);
}

TEST(Study, EveryNumberOfACaseCanBeSwept) {
  const Study plain = example("rail");
  for (const Setting& setting : plain.base().settings) {
    if (!setting.number) continue;
    const double other =
        setting.key == "mesh.order" || *setting.number == 0 ? 2 : 0.99 * *setting.number + 1e-7;
    const Study study = example(
        "rail", {fmt::format("sweep.grid={{{}: [{}, {}]}}", setting.key, *setting.number, other)});
    EXPECT_EQ(study.make_case(1).number(setting.key), other) << setting.key;
  }
}

TEST(Study, TheLastOutputIsAtTheEndEvenIfTheStepDoesNotDivideIt) {
  const Study study = example("rail", {"time={end: 1 ms, step: 0.4 ms}"});
  EXPECT_THAT(study.base().problem->times(), ElementsAre(4e-4, 8e-4, 1e-3));
}

TEST(Study, TheMeshsScaleFollowsTheBestConductorOfTheSweepAndNotTheOutputs) {
  const double scale = example("rail").survey().finest_scale;
  EXPECT_EQ(example("rail", {"materials.rail.conductivity=3e7", "time.step=0.5 ms", "probes=null"})
                .survey()
                .finest_scale,
            scale);
  EXPECT_DOUBLE_EQ(
      example("rail", {"sweep.grid={materials.rail.conductivity: [21.2e7]}"}).survey().finest_scale,
      scale / 2);
}

TEST(Study, AliasesThatLoopOrMultiplyAreRefused) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  for (const std::string& text :
       {bomb, std::string("a: &a [*a]"), "a: " + std::string(100'000, '[')}) {
    EXPECT_THROW(std::ignore = parse_document(text, "s.yaml", {}), InputError);
  }
}

TEST(Study, AnAliasRepeatsItsAnchorButCannotLoopOrMultiply) {
  const auto parse = [](const std::string& text) { return parse_document(text, "s.yaml", ""); };
  const auto refusal = [&](const std::string& text) {
    return test::input_error([&] { parse(text); });
  };
  EXPECT_EQ(to_yaml(parse("---\na: &x {b: [1, &y 2]}\nc: *x\nd: *y\n---\n")),
            "a:\n  b: [1, 2]\nc:\n  b: [1, 2]\nd: 2\n");
  EXPECT_THAT(refusal("a: &x [*x]"), HasSubstr("s.yaml:1: a study may nest"));
  std::string doubling = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 25; ++i) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(refusal(doubling), HasSubstr("500000 values"));
  EXPECT_THAT(refusal("a: 1\n---\nb: 2"), HasSubstr("s.yaml:3: a second YAML document"));
  EXPECT_THAT(refusal("a: 1\n[b]: 2"), HasSubstr("s.yaml:2: a key must be a plain name"));
}

TEST(Study, AMangledStudyIsReadOrRefusedWithItsPlace) {
  const std::string clean = test::content(test::source("examples/rail.yaml"));
  const std::string alphabet = "{}[]:,-&*#\"' \n\t0e.x";
  Random random(1, 0);
  for (int trial = 0; trial < 400; ++trial) {
    std::string text = clean;
    for (int i = 0; i < 2; ++i)
      text[random.below(text.size())] = alphabet[random.below(alphabet.size())];
    const std::string message = test::input_error([&] {
      std::ignore = Study(parse_document(text, "s.yaml", test::source("examples")), {}).survey();
    });
    EXPECT_TRUE(message.empty() || message.starts_with("s.yaml")) << message;
  }
}

TEST(Scope, ObjectsToAllThatTheSweepDidNotCover) {
  const test::Workspace folder;
  const auto file = hdf5::Object::create(folder / "scope.h5", "test", 1);
  Scope(example("rail")).save(file);
  const Scope scope(file);
  const auto objection = [&](const std::string& change) {
    const Study study = example("rail", {change});
    const Case& job = study.base();
    return scope.objection(job).value_or("") +
           scope.objection(job.problem->geometry(), job.probes->points).value_or("");
  };
  for (const char* change : {"excitation.scale=1.9", "materials.rail.conductivity=29.15 MS/m",
                             "mesh.rail_width=0.6 cm", "time={end: 1 ms, step: 0.2 ms}",
                             "probes.bore=[0.1, -0.02, -0.015]", "solver.linear=cholesky"}) {
    EXPECT_EQ(objection(change), "") << change;
  }
  EXPECT_THAT(objection("excitation.scale=2.1"), HasSubstr("excitation.scale is 2.1, outside"));
  EXPECT_THAT(objection("mesh.rail_length=0.149"), HasSubstr("mesh.rail_length"));
  EXPECT_THAT(objection("time.step=0.01 ms"), HasSubstr("the time 1e-05 s"));
  EXPECT_THAT(objection("probes.bore=[0.2, 0, 0]"), HasSubstr("outside the region"));
  EXPECT_THAT(objection("excitation.waveform=" + folder.write("i.csv", "t_s,I_A\n0,0\n1,1\n")),
              HasSubstr("waveform"));
}

}  // namespace
}  // namespace fluxloop
