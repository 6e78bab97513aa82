#include "core/averaging.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {
namespace {

constexpr std::size_t longest_kept = 20'000;
constexpr std::size_t fewest_runs = 2048;
constexpr std::size_t shortest_run = 8;
/// An instrument's bandwidth may tie its noise together over about so many samples.
constexpr std::size_t longest_lag = 8;
/// Bounds on a run's RMS distance from its line: as shares of the peak.
constexpr double always_straight = 1e-6;
constexpr double never_straight = 0.05;

/// The samples from `first` up to `last`.
struct Run {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] std::size_t size() const { return last - first; }
  [[nodiscard]] double mean_of(const std::vector<double>& numbers) const {
    double sum = 0;
    for (std::size_t i = first; i < last; ++i) sum += numbers[i] - numbers[first];
    return numbers[first] + sum / static_cast<double>(size());
  }
};

bool is_straight(const Waveform& record, Run run, double peak) {
  const double time = run.mean_of(record.times);
  const double value = run.mean_of(record.values);
  double spread = 0;
  double covariance = 0;
  for (std::size_t i = run.first; i < run.last; ++i) {
    spread += (record.times[i] - time) * (record.times[i] - time);
    covariance += (record.times[i] - time) * (record.values[i] - value);
  }
  const double slope = covariance / spread;
  const auto residual = [&](std::size_t i) {
    return record.values[i] - value - slope * (record.times[i] - time);
  };
  // Noise bends the record at every few samples, and a signal hardly does. One edge is no noise, so
  // the bends count by their size and not by its square.
  const std::size_t lag = std::clamp<std::size_t>(run.size() / 32, 1, longest_lag);
  double squares = 0;
  double bends = 0;
  for (std::size_t i = run.first; i < run.last; ++i) {
    squares += residual(i) * residual(i);
    if (i >= run.first + 2 * lag)
      bends += std::abs(residual(i) - 2 * residual(i - lag) + residual(i - 2 * lag));
  }
  const auto count = static_cast<double>(run.size());
  return std::sqrt(squares / count) <=
         std::clamp(bends / count, always_straight * peak, never_straight * peak);
}

void add_means(const Waveform& record, Run run, double peak, Waveform& result) {
  // The line from this run's mean to the next reaches into the neighbours, so they count too.
  const std::size_t margin = run.size() / 2 + 1;
  const Run around{run.first - std::min(run.first, margin),
                   std::min(run.last + margin, record.times.size())};
  if (run.size() == 1 || (run.size() >= shortest_run && is_straight(record, around, peak))) {
    result.times.push_back(run.mean_of(record.times));
    result.values.push_back(run.mean_of(record.values));
    return;
  }
  const std::size_t middle = run.first + run.size() / 2;
  add_means(record, {run.first, middle}, peak, result);
  add_means(record, {middle, run.last}, peak, result);
}

}  // namespace

Waveform averaged(Waveform record) {
  if (record.times.size() <= longest_kept) return record;
  const double peak = record.peak(record.times.back());
  // The ends stay, so that the record lasts as long as it did.
  const std::size_t inner = record.times.size() - 2;
  Waveform result{{record.times.front()}, {record.values.front()}};
  for (std::size_t i = 0; i < fewest_runs; ++i) {
    add_means(record, {1 + i * inner / fewest_runs, 1 + (i + 1) * inner / fewest_runs}, peak,
              result);
  }
  result.times.push_back(record.times.back());
  result.values.push_back(record.values.back());
  return result;
}

}  // namespace fluxloop
