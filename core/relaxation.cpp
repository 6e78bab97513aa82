#include "core/relaxation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fluxloop {
namespace {

/// Samples are taken in runs of between so many, where that many lie before the next output.
constexpr std::size_t shortest_run = 32;
constexpr std::size_t longest_run = 512;
/// With these, the series of the exponential is right to 2e-12 over a run.
constexpr std::size_t terms = 8;
constexpr double longest_run_in_time_constants = 0.25;
/// What lies further back is below rounding.
constexpr double memory_in_time_constants = 40;

/// Samples of the input, from the one at which the run starts to the one at which it ends.
struct Run {
  std::span<const double> times;
  std::span<const double> values;

  [[nodiscard]] double duration() const { return times.back() - times.front(); }
  [[nodiscard]] double slope_before(std::size_t i) const {
    return (values[i] - values[i - 1]) / (times[i] - times[i - 1]);
  }

  /// The integrals of u' x^m / m! over time, with x running from -1/2 to 1/2 along the run.
  [[nodiscard]] std::array<double, terms> moments() const {
    std::array<double, terms> sums{};
    const double scale = 1 / duration();
    double before = 0;
    // By parts, each sample counts by how much the slope changes at it.
    for (std::size_t i = 0; i < times.size(); ++i) {
      const double after = i + 1 < times.size() ? slope_before(i + 1) : 0;
      const double x = (times[i] - times.front()) * scale - 0.5;
      double term = before - after;
      for (double& sum : sums) sum += term *= x;
      before = after;
    }
    double weight = duration();
    for (std::size_t m = 0; m < terms; ++m) sums[m] *= weight /= static_cast<double>(m + 1);
    return sums;
  }
};

/// Evenly spaced samples differ only by rounding, and share their exponentials.
bool differ(double duration, double other) {
  return std::abs(duration - other) > 1e-8 * duration;
}

/// Carries z' through tau z'' + z' = u'. Unlike (u - z) / tau, that stays exact as tau goes to
/// zero.
class Rates {
 public:
  Rates(std::span<const double> time_constants, double jump)
      : time_constants_(time_constants), approach_(time_constants.size()) {
    for (const double tau : time_constants) rates_.push_back(jump / tau);
  }

  void advance(double duration, double slope) {
    if (differ(duration, duration_)) {
      duration_ = duration;
      for (std::size_t k = 0; k < rates_.size(); ++k) {
        approach_[k] = -std::expm1(-duration / time_constants_[k]);
      }
    }
    for (std::size_t k = 0; k < rates_.size(); ++k) {
      rates_[k] = rates_[k] * (1 - approach_[k]) + slope * approach_[k];
    }
  }

  /// For a run that ends `wait` before the next output. An oscilloscope's millions of samples are
  /// far closer than most time constants, which then need only the run's moments.
  void advance(const Run& run, double wait) {
    const std::array<double, terms> moments = run.moments();
    for (std::size_t k = 0; k < rates_.size(); ++k) {
      const double tau = time_constants_[k];
      const double length = run.duration() / tau;
      if (length <= longest_run_in_time_constants) {
        double sum = 0;
        for (std::size_t m = terms; m-- > 0;) sum = sum * length + moments[m];
        const double half = std::exp(-length / 2);
        rates_[k] = half * (half * rates_[k] + sum / tau);
      } else {
        follow(run, run.times.back() + wait - memory_in_time_constants * tau, tau, rates_[k]);
      }
    }
  }

  [[nodiscard]] double operator[](std::size_t k) const { return rates_[k]; }

 private:
  /// Sample by sample, over the part of the run that ends after `forgotten`.
  static void follow(const Run& run, double forgotten, double tau, double& rate) {
    double duration = -1;
    double approach = 0;
    const auto first = std::ranges::lower_bound(run.times, forgotten) - run.times.begin();
    for (std::size_t i = std::max<std::size_t>(first, 1); i < run.times.size(); ++i) {
      if (const double own = run.times[i] - run.times[i - 1]; differ(own, duration)) {
        duration = own;
        approach = -std::expm1(-duration / tau);
      }
      rate = rate * (1 - approach) + run.slope_before(i) * approach;
    }
  }

  std::span<const double> time_constants_;
  std::vector<double> rates_;
  std::vector<double> approach_;
  double duration_ = -1;
};

}  // namespace

Relaxation relax(const Waveform& input, std::span<const double> time_constants,
                 std::span<const double> times) {
  Relaxation result;
  Rates rates(time_constants, input.values.front());
  double now = input.times.front();
  std::size_t next = 1;
  for (const double time : times) {
    const auto reached =
        static_cast<std::size_t>(std::ranges::upper_bound(input.times, time) - input.times.begin());
    // An output that misses a sample by rounding alone is at that sample.
    while (time - now > 1e-12 * std::abs(time)) {
      if (now == input.times[next - 1] && next + shortest_run <= reached) {
        const std::size_t count = std::min(reached - next, longest_run);
        const Run run{std::span(input.times).subspan(next - 1, count + 1),
                      std::span(input.values).subspan(next - 1, count + 1)};
        now = run.times.back();
        next += count;
        rates.advance(run, time - now);
        continue;
      }
      const bool held = next == input.times.size();
      const double until = held ? time : std::min(time, input.times[next]);
      rates.advance(until - now, held ? 0
                                      : (input.values[next] - input.values[next - 1]) /
                                            (input.times[next] - input.times[next - 1]));
      now = until;
      if (!held && now == input.times[next]) ++next;
    }
    const bool started = time >= input.times.front();
    const double value = input.at(time);
    for (std::size_t k = 0; k < time_constants.size(); ++k) {
      result.rates.push_back(started ? rates[k] : 0);
      result.values.push_back(value - time_constants[k] * result.rates.back());
    }
  }
  return result;
}

}  // namespace fluxloop
