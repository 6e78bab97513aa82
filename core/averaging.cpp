#include "core/averaging.h"

#include <algorithm>
#include <cmath>

#include "core/noise_check.h"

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
/// With so many a tone loses 0.5 % of its amplitude.
constexpr double runs_per_period = 32;
/// The noise is taken as steady over so many samples at least.
constexpr std::size_t shortest_stretch = 16'384;
/// A record that spans fewer steps than this may be a switched signal, and no converter's output.
constexpr double fewest_levels = 16;

/// The samples from `first` up to `last`.
struct Run {
  std::size_t first = 0;
  std::size_t last = 0;

  [[nodiscard]] std::size_t size() const { return last - first; }
  [[nodiscard]] std::span<std::size_t> of(std::span<std::size_t> all) const {
    return all.subspan(first, size());
  }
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

/// The step of the converter that made the record, or zero. Noise below it shows as rare flips of
/// one step, which are no spikes.
double quantum_of(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  double step = high - low;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] != values[i - 1]) step = std::min(step, std::abs(values[i] - values[i - 1]));
  }
  // A converter's record passes through its levels, while a switched signal jumps over them.
  if (!(fewest_levels * step < high - low && high - low < 1e6 * step)) return 0;
  std::vector<bool> visited(static_cast<std::size_t>((high - low) / step) + 2);
  for (const double value : values) visited[std::lround((value - low) / step)] = true;
  return static_cast<double>(std::ranges::count(visited, true)) >= fewest_levels ? step : 0;
}

/// Replaces straight runs by their means, and then shortens the runs wherever that has removed
/// something other than noise, until it has not.
class Averager {
 public:
  explicit Averager(const Waveform& record)
      : record_(&record),
        size_(record.times.size()),
        peak_(record.peak(record.times.back())),
        least_noise_(std::max(always_straight * peak_, quantum_of(record.values) / 2)),
        longest_(size_, size_),
        run_lengths_(size_, 1) {}

  Waveform run() {
    const std::size_t stretches = size_ / shortest_stretch;
    std::vector<std::vector<std::size_t>> passed(stretches);
    for (bool again = true; again;) {
      again = false;
      average();
      for (std::size_t i = 0; i < stretches; ++i) {
        const Run stretch{i * size_ / stretches, (i + 1) * size_ / stretches};
        std::vector<std::size_t> layout = layout_of(stretch);
        if (layout == passed[i]) continue;
        if (shorten_runs(stretch)) {
          again = true;
        } else {
          passed[i] = std::move(layout);
        }
      }
    }
    return std::move(result_);
  }

 private:
  void average() {
    // The ends stay, so that the record lasts as long as it did.
    result_ = {{record_->times.front()}, {record_->values.front()}};
    const std::size_t inner = size_ - 2;
    for (std::size_t i = 0; i < fewest_runs; ++i)
      add_means({1 + i * inner / fewest_runs, 1 + (i + 1) * inner / fewest_runs});
    result_.times.push_back(record_->times.back());
    result_.values.push_back(record_->values.back());
  }

  void add_means(Run run) {
    // The line from this run's mean to the next reaches into the neighbours, so they count too.
    const std::size_t margin = run.size() / 2 + 1;
    const Run around{run.first - std::min(run.first, margin), std::min(run.last + margin, size_)};
    if (run.size() == 1 ||
        (run.size() >= shortest_run && run.size() <= std::ranges::min(around.of(longest_)) &&
         is_straight(*record_, around, peak_))) {
      result_.times.push_back(run.mean_of(record_->times));
      result_.values.push_back(run.mean_of(record_->values));
      std::ranges::fill(run.of(run_lengths_), run.size());
      return;
    }
    const std::size_t middle = run.first + run.size() / 2;
    add_means({run.first, middle});
    add_means({middle, run.last});
  }

  /// The samples at which the runs' length changes, each with that length.
  [[nodiscard]] std::vector<std::size_t> layout_of(Run stretch) const {
    std::vector<std::size_t> starts{run_lengths_[stretch.first]};
    for (std::size_t i = stretch.first + 1; i < stretch.last; ++i) {
      if (run_lengths_[i] != run_lengths_[i - 1]) starts.insert(starts.end(), {i, run_lengths_[i]});
    }
    return starts;
  }

  /// The record less the line through the means. The ends hold noise, so they are left out of it.
  [[nodiscard]] std::vector<double> removed_from(Run stretch) const {
    const std::vector<double>& times = result_.times;
    auto next = static_cast<std::size_t>(
        std::lower_bound(times.begin() + 2, times.end() - 2, record_->times[stretch.first]) -
        times.begin());
    std::vector<double> removed;
    removed.reserve(stretch.size());
    for (std::size_t i = stretch.first; i < stretch.last; ++i) {
      while (next + 2 < times.size() && times[next] < record_->times[i]) ++next;
      const double share = (record_->times[i] - times[next - 1]) / (times[next] - times[next - 1]);
      const double line = std::lerp(result_.values[next - 1], result_.values[next], share);
      removed.push_back(run_lengths_[i] > 1 ? record_->values[i] - line : 0);
    }
    return removed;
  }

  /// Returns whether any had to be.
  bool shorten_runs(Run stretch) {
    bool shortened = false;
    for (const Signal& signal :
         find_signals({std::span(record_->values).subspan(stretch.first, stretch.size()),
                       removed_from(stretch), stretch.of(run_lengths_), least_noise_})) {
      for (std::size_t i = stretch.first + signal.first; i < stretch.first + signal.last; ++i) {
        if (run_lengths_[i] == 1) continue;
        // The line through the means has corners, which may be the tone if it is as fast as they
        // come. Shorter runs tell.
        const auto length = static_cast<double>(run_lengths_[i]);
        const bool may_be_corners = signal.period > 0 && signal.period < 1.2 * length;
        const double most = may_be_corners ? length : signal.period / runs_per_period;
        longest_[i] = std::min({longest_[i], run_lengths_[i] - 1, static_cast<std::size_t>(most)});
        shortened = true;
      }
    }
    return shortened;
  }

  const Waveform* record_;
  std::size_t size_;
  double peak_;
  double least_noise_;
  std::vector<std::size_t> longest_;  ///< The most samples that may be averaged near each.
  std::vector<std::size_t> run_lengths_;
  Waveform result_;
};

}  // namespace

Waveform averaged(Waveform record) {
  return record.times.size() <= longest_kept ? std::move(record) : Averager(record).run();
}

}  // namespace fluxloop
