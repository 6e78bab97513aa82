#include "core/averaging.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "core/random.h"

namespace fluxloop {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// A function of the sample's number.
using Shape = std::function<double(double)>;

double between(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

/// A pulse with a peak of 1, under an instrument's noise, which `memory` ties together.
Waveform record_of(Random& random, int size, double noise, double memory, const Shape& extra) {
  Waveform record;
  double last = 0;
  for (int i = 0; i < size; ++i) {
    last = memory * last + std::sqrt(1 - memory * memory) * noise * random.normal();
    record.times.push_back(i);
    record.values.push_back(std::sin(0.4 * turn * i / size) + extra(i) + last);
  }
  return record;
}

/// Each has a size of 1, and a period of about so many samples.
Shape detail(int kind, double period, Random& random) {
  const double start = 5000 + 10'000 * random.uniform();
  const double sweep = between(random, 300, 30'000);
  const std::uint64_t seed = random.below(1000);
  switch (kind) {
    case 0:
      return [=](double i) { return std::sin(turn * i / period + start); };
    case 1:  // A chirp over an octave, again and again.
      return [=](double i) {
        const double since = std::fmod(i, sweep);
        return std::sin(turn * since / period * (0.5 + since / sweep / 4));
      };
    case 2:  // Modulated pulse widths.
      return [=](double i) {
        return std::fmod(i / period, 1) < 0.5 + 0.3 * std::sin(i / sweep) ? 1 : -1;
      };
    case 3:  // A burst.
      return [=](double i) {
        return i > start && i < start + 20 * period ? std::sin(turn * i / period) : 0;
      };
    case 4:  // Spikes of one sample, at no fixed interval.
      return [=](double i) { return std::fmod(i * i * 0.6180339887, 10 * period) < 1 ? 1 : 0; };
    default:  // Edges at random.
      return [=](double i) {
        return std::sin(std::pow(std::floor(i / (period + 2)) + seed, 2)) > 0 ? 0.5 : -0.5;
      };
  }
}

TEST(Averaging, SeededDetailsStayWithOrWithoutNoiseUnderThem) {
  Random random(1, 0);
  for (int trial = 0; trial < 48; ++trial) {
    const int kind = trial % 6;
    const double size = between(random, 1e-4, 0.05);
    const double period = between(random, 2.5, 300);
    const Shape shape = detail(kind, period, random);
    // A tone is told from noise as strong as itself, and a spike or an edge from a tenth of that.
    const double noise = trial / 6 % 2 == 0 ? 0 : size * (kind < 3 ? 1 : 0.1) * random.uniform();
    const auto count = static_cast<int>(between(random, 25'000, 200'000));
    const Waveform record =
        record_of(random, count, noise, 0, [&](double i) { return size * shape(i); });
    const Waveform result = averaged(record);
    // The shares of the detail and of its slope that were removed: the slope makes the voltage.
    std::array<double, 2> lost{};
    std::array<double, 2> whole{};
    const auto removed = [&](int i) { return record.values[i] - result.at(i); };
    for (int i = 1; i < count; ++i) {
      const double slope = shape(i) - shape(i - 1);
      lost[0] += removed(i) * shape(i);
      lost[1] += (removed(i) - removed(i - 1)) * slope;
      whole[0] += size * shape(i) * shape(i);
      whole[1] += size * slope * slope;
    }
    for (const std::size_t k : {0, 1}) {
      EXPECT_LT(std::abs(lost[k] / whole[k]), 0.01 + 0.1 * noise / size)
          << "trial " << trial << ", kind " << kind << ", period " << period << ", size " << size
          << ", noise " << noise / size << ", samples " << count;
    }
  }
}

TEST(Averaging, AnInstrumentsNoiseGoesWhateverItsBandwidthAndItsSteps) {
  Random random(2, 0);
  for (int trial = 0; trial < 12; ++trial) {
    const double noise = between(random, 1e-3, 0.02);
    Waveform record =
        record_of(random, 300'000, noise, 0.25 * (trial % 4), [](double) { return 0; });
    const double step = noise * std::floor(trial / 4.0);
    for (double& value : record.values) value = step > 0 ? step * std::round(value / step) : value;
    EXPECT_LT(averaged(record).times.size(), 4000) << trial;
  }
}

TEST(Averaging, ACleanRippleOnARampKeepsEverySample) {
  Waveform record;
  for (int i = 0; i <= 200'000; ++i) {
    record.times.push_back(1e-8 * i);
    record.values.push_back(std::min(i / 5e4, 1.0) * (1 + 0.04 * std::sin(turn * i / 20)));
  }
  const Waveform result = averaged(record);
  for (std::size_t i = 0; i < record.times.size(); ++i)
    ASSERT_NEAR(result.at(record.times[i]), record.values[i], 1e-5) << i;
}

}  // namespace
}  // namespace fluxloop
