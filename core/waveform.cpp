#include "core/waveform.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fluxloop {
namespace {

/// Smaller changes are taken for noise.
constexpr double significant_share = 0.1;

/// Follows a signal, and tells how quickly it came to the value that it has now.
class RateTracker {
 public:
  RateTracker(double change, double start) : change_(change), rises_{{start, 0}}, falls_(rises_) {}

  /// Adds a sample, and returns the mean rate since the signal last differed by the change.
  double add(double time, double value) {
    return std::max(add(rises_, time, value), add(falls_, time, -value));
  }

 private:
  struct Sample {
    double time;
    double value;
  };

  // Only a sample below all later ones can be the last to lie below a level, so those are kept.
  double add(std::vector<Sample>& lows, double time, double value) const {
    while (!lows.empty() && lows.back().value >= value) lows.pop_back();
    const auto above = std::ranges::upper_bound(lows, value - change_, {}, &Sample::value);
    double rate = 0;
    if (above != lows.begin()) {
      const Sample& from = *std::prev(above);
      rate = time > from.time ? (value - from.value) / (time - from.time)
                              : std::numeric_limits<double>::infinity();
    }
    lows.push_back({time, value});
    return rate;
  }

  double change_;
  std::vector<Sample> rises_;
  std::vector<Sample> falls_;
};

double rise_time_of(const Waveform& signal, std::span<const double> outputs, bool every_sample) {
  const double peak = signal.peak(outputs.back());
  if (peak == 0) return std::numeric_limits<double>::infinity();
  RateTracker tracker(significant_share * peak, signal.times.front());
  double fastest = 0;
  std::size_t next = 0;
  for (const double output : outputs) {
    for (; next < signal.times.size() && signal.times[next] < output; ++next) {
      const double rate = tracker.add(signal.times[next], signal.values[next]);
      if (every_sample) fastest = std::max(fastest, rate);
    }
    fastest = std::max(fastest, tracker.add(output, signal.at(output)));
  }
  return peak / fastest;
}

}  // namespace

double Waveform::at(double time) const {
  if (time < times.front()) return 0;
  if (time >= times.back()) return values.back();
  const auto i = static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
  return std::lerp(values[i - 1], values[i], (time - times[i - 1]) / (times[i] - times[i - 1]));
}

std::vector<double> Waveform::integrals(std::span<const double> ends) const {
  std::vector<double> result;
  double whole = 0;
  std::size_t last = 0;
  for (const double end : ends) {
    for (; last + 1 < times.size() && times[last + 1] <= end; ++last) {
      whole += (times[last + 1] - times[last]) * (values[last] + values[last + 1]) / 2;
    }
    result.push_back(whole + std::max(0.0, end - times[last]) * (values[last] + at(end)) / 2);
  }
  return result;
}

double Waveform::peak(double end) const {
  double largest = std::abs(at(end));
  for (std::size_t i = 0; i < times.size() && times[i] <= end; ++i) {
    largest = std::max(largest, std::abs(values[i]));
  }
  return largest;
}

double Waveform::rise_time(double end) const {
  return rise_time_of(*this, {&end, 1}, true);
}

double Waveform::rise_time_seen_at(std::span<const double> outputs) const {
  return rise_time_of(*this, outputs, false);
}

bool Waveform::agrees_with(const Waveform& other, double end) const {
  const double allowed = 1e-6 * peak(end);
  const auto agree = [&](double time) {
    return std::abs(at(std::min(time, end)) - other.at(std::min(time, end))) <= allowed;
  };
  return agree(end) && std::ranges::all_of(times, agree) && std::ranges::all_of(other.times, agree);
}

}  // namespace fluxloop
