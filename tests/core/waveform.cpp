#include "core/waveform.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/relaxation.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

TEST(Waveform, ARampRisesInItsOwnDuration) {
  const Waveform ramp{{0, 2, 10}, {0, -5, -5}};
  EXPECT_DOUBLE_EQ(ramp.rise_time(10), 2);
  EXPECT_DOUBLE_EQ(ramp.rise_time(1), 1);
  EXPECT_DOUBLE_EQ(ramp.rise_time_seen_at(std::array{5.0, 10.0}), 5);
  EXPECT_EQ((Waveform{{0, 1}, {3, 3}}).rise_time(1), 0);
}

TEST(Waveform, NoiseHardlyShortensTheRiseTime) {
  Random random(1, 0);
  Waveform noisy;
  for (int i = 0; i <= 100'000; ++i) {
    noisy.times.push_back(i * 1e-5);
    noisy.values.push_back(i * 1e-5 + 0.01 * (random.uniform() - 0.5));
  }
  EXPECT_NEAR(noisy.rise_time(1), 1, 0.15);
}

TEST(Relaxation, FollowsTheClosedFormsForARampAndAStep) {
  const std::array taus{1e-15, 0.01, 1.0, 50.0};
  const std::array times{0.3, 1.0, 2.5};
  const Relaxation ramp = relax({{0, 0.7, 3}, {0, 0.7, 3}}, taus, times);
  const Relaxation step = relax({{0, 1}, {1, 1}}, taus, times);
  for (std::size_t i = 0; i < ramp.values.size(); ++i) {
    const double tau = taus[i % taus.size()];
    const double time = times[i / taus.size()];
    const double risen = -std::expm1(-time / tau);
    EXPECT_NEAR(ramp.values[i], time - tau * risen, 1e-12);
    EXPECT_NEAR(ramp.rates[i], risen, 1e-12);
    EXPECT_NEAR(step.values[i], risen, 1e-12);
    EXPECT_NEAR(step.rates[i], std::exp(-time / tau) / tau, 1e-12);
  }
}

TEST(Relaxation, DoesNotDependOnTheOutputTimes) {
  Random random(2, 0);
  for (int trial = 0; trial < 100; ++trial) {
    Waveform input{{-random.uniform()}, {random.normal()}};
    std::vector<double> times{random.uniform()};
    for (int i = 0; i < 20; ++i) {
      input.times.push_back(input.times.back() + random.uniform());
      input.values.push_back(random.normal());
      times.push_back(times.back() + random.uniform());
    }
    const std::array tau{std::exp(random.normal())};
    EXPECT_NEAR(relax(input, tau, times).values.back(),
                relax(input, tau, {&times.back(), 1}).values[0], 1e-10);
  }
}

TEST(WaveformFile, ColumnsAndAProbesFactorCanBePicked) {
  const test::Workspace folder;
  const std::string file =
      folder.write("scope.csv", "Zeit;A;B\n(ms);(V);(mV)\n\n0;5;0\n1;5;2,5\n2;5;1\n");
  const Study study = test::example(
      "rail", {"excitation.waveform={file: " + file + ", time: Zeit, value: 3, factor: 1e5 A/V}"});
  const Problem& problem = *study.base().problem;
  EXPECT_DOUBLE_EQ(problem.source_signals({}).at(24), 250);
  EXPECT_THAT(test::input_error(
                  [&] { std::ignore = test::example("rail", {"excitation.waveform=" + file}); }),
              HasSubstr("1: Zeit, 2: A, 3: B"));
}

TEST(WaveformFile, OneThatMissesPartOfTheRunIsRefused) {
  const test::Workspace folder;
  const auto refusal = [&](const std::string& text) {
    return test::input_error([&] {
      std::ignore = test::example("rail", {"excitation.waveform=" + folder.write("i.csv", text)});
    });
  };
  EXPECT_EQ(refusal("t_ms,I_A\n0,0\n0.5,1\n1,2\n1.5,1\n"), "");
  EXPECT_THAT(refusal("t_ms,I_A\n0,0\n0.5,1\n1,2\n"), HasSubstr("more than one sample before"));
  EXPECT_THAT(refusal("t_ms,I_A\n1,1\n1.5,1\n2,2\n"), HasSubstr("more than one sample after"));
  EXPECT_THAT(refusal("t_ms,I_A\n0,0\n2,1\n1,2\n"), HasSubstr("i.csv:4: the time"));
  EXPECT_THAT(refusal("t_ms,I_A\n0,0\n2,0\n"), HasSubstr("is zero"));
  EXPECT_THAT(refusal("Time (ms),Channel A\n0,0\n2,1\n"), HasSubstr("no value column in A"));
  EXPECT_THAT(refusal("TIME_MS,CURRENT_MA\n0,0\n2,1\n"), HasSubstr("milli or mega"));
}

}  // namespace
}  // namespace fluxloop
