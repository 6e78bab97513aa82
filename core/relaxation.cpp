#include "core/relaxation.h"

#include <cmath>

namespace fluxloop {
namespace {

/// Carries z' through tau z'' + z' = u'. Unlike (u - z) / tau, that stays exact as tau goes to
/// zero.
class Rates {
 public:
  Rates(std::span<const double> time_constants, double jump)
      : time_constants_(time_constants), approach_(time_constants.size()) {
    for (const double tau : time_constants) rates_.push_back(jump / tau);
  }

  void advance(double duration, double slope) {
    // Evenly spaced samples differ only by rounding, and share their exponentials.
    if (std::abs(duration - duration_) > 1e-8 * duration) {
      duration_ = duration;
      for (std::size_t k = 0; k < rates_.size(); ++k) {
        approach_[k] = -std::expm1(-duration / time_constants_[k]);
      }
    }
    for (std::size_t k = 0; k < rates_.size(); ++k) {
      rates_[k] = rates_[k] * (1 - approach_[k]) + slope * approach_[k];
    }
  }

  [[nodiscard]] double operator[](std::size_t k) const { return rates_[k]; }

 private:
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
    // An output that misses a sample by rounding alone is at that sample.
    while (time - now > 1e-12 * std::abs(time)) {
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
