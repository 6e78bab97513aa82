#include "core/waveform.h"

#include <gmock/gmock.h>

#include <cmath>

#include "core/averaging.h"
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

TEST(Relaxation, ADenseNoisyTraceGivesWhatItsSamplesGiveOneByOne) {
  Random random(3, 0);
  const std::array taus{1e-9, 1e-6, 3e-5, 1e-3, 0.03, 1.0, 100.0};
  for (const double jitter : {0.0, 0.9}) {
    Waveform input{{-0.01}, {random.normal()}};
    while (input.times.size() < 20'000) {
      input.times.push_back(input.times.back() + 1e-5 * (1 - jitter * random.uniform()));
      input.values.push_back(std::sin(50 * input.times.back()) + 0.1 * random.normal());
    }
    // With an output at every sample no run of samples is taken together.
    const Relaxation singly = relax(input, taus, input.times);
    for (const std::size_t last : {40, 513, 514, 7001, 19'999}) {
      const Relaxation in_runs = relax(input, taus, {&input.times[last], 1});
      for (std::size_t k = 0; k < taus.size(); ++k)
        EXPECT_NEAR(in_runs.values[k], singly.values[last * taus.size() + k], 1e-8) << taus[k];
    }
  }
}

Waveform record_of(const std::function<double(double)>& signal) {
  Waveform record;
  for (int i = 0; i < 400'000; ++i) {
    record.times.push_back(i / 4e5);
    record.values.push_back(signal(record.times.back()));
  }
  return record;
}

TEST(Averaging, ItTakesOutNoiseAndKeepsEdgesAndRipples) {
  Random random(4, 0);
  for (int trial = 0; trial < 5; ++trial) {
    const double edge = 0.5 * random.uniform();
    const auto signal = [&](double time) {
      return time + (time > edge ? 0.5 : 0) + (time > 0.99 ? 0.1 * std::sin(4e4 * time) : 0);
    };
    // From white noise to noise that is tied together over five samples.
    const double memory = 0.2 * trial;
    double noise = 0;
    const Waveform record = record_of([&](double time) {
      noise = memory * noise + std::sqrt(1 - memory * memory) * 0.003 * random.normal();
      return signal(time) + noise;
    });
    const Waveform result = averaged(record);
    // The ripple has 4,000 samples.
    EXPECT_LT(result.times.size(), 7000);
    EXPECT_EQ(result.times.back(), record.times.back());
    EXPECT_TRUE(std::ranges::is_sorted(result.times));
    double squares = 0;
    for (const double time : record.times) {
      const double error = result.at(time) - signal(time);
      ASSERT_LT(std::abs(error), 0.03) << time;
      squares += error * error;
    }
    EXPECT_LT(std::sqrt(squares / 4e5), 0.001);
  }
}

TEST(Averaging, ARecordWithoutNoiseKeepsItsShape) {
  for (const double rate : {10.0, 3e3, 1e5, 1e6}) {
    const Waveform record = record_of([&](double time) { return std::abs(std::sin(rate * time)); });
    const Waveform result = averaged(record);
    for (std::size_t i = 0; i < record.times.size(); ++i)
      ASSERT_NEAR(result.at(record.times[i]), record.values[i], 1e-4) << rate << ' ' << i;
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
              HasSubstr("1: Zeit in ms, 2: A in V, 3: B in mV"));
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
