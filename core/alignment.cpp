#include "core/alignment.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_rows_to_fit = 4000;

/// The part of the run that is compared, on the run's clock.
struct Window {
  double from = 0;
  double to = 0;

  Window(const Problem& problem, const ValidationSettings& settings) : to(problem.times().back()) {
    if (settings.window.empty()) return;
    from = std::max(from, settings.window[0]);
    to = std::min(to, settings.window[1]);
  }
  [[nodiscard]] bool holds(double time) const {
    return time >= from - 1e-9 * to && time <= to + 1e-9 * to;
  }
};

/// The offset with the least relative L2 error, among those that keep most of the trace in the
/// window. The error has many dips, so the search scans before it narrows.
double fitted_offset(Observations& observations, const Prediction& prediction,
                     const ValidationSettings& settings) {
  const Window window(prediction.problem(), settings);
  const double reach = prediction.problem().times().back() / 2;
  const double low = settings.time_offset - reach;
  const double high = settings.time_offset + reach;
  std::vector<Observation> rows;
  std::ranges::copy_if(observations.rows, std::back_inserter(rows), [&](const Observation& row) {
    return row.time + high >= window.from && row.time + low <= window.to;
  });
  if (rows.size() > most_rows_to_fit) {
    // A stride could keep in step with the components, and meet only one of them.
    std::vector<Observation> some;
    std::ranges::sample(rows, std::back_inserter(some), most_rows_to_fit, Random(0, 0).engine());
    rows = std::move(some);
  }
  struct Trial {
    double offset = 0;
    double error = INFINITY;
    double signal = 0;  ///< The sum of the squares of the measured values in the window.
  };
  const auto trial_at = [&](double offset) {
    Trial trial{offset, 0};
    for (const Observation& row : rows) {
      if (!window.holds(row.time + offset)) continue;
      trial.error += std::pow(scaled_model(row, offset, prediction, settings, true) - row.value, 2);
      trial.signal += row.value * row.value;
    }
    trial.error = trial.signal > 0 ? trial.error / trial.signal : INFINITY;
    return trial;
  };
  Trial best{settings.time_offset};
  double most_signal = 0;
  double radius = reach;
  for (int steps = 250; radius > 1e-7 * reach; radius /= steps, steps = 5) {
    std::vector<Trial> trials;
    for (int i = -steps; i <= steps; ++i) {
      trials.push_back(trial_at(std::clamp(best.offset + radius * i / steps, low, high)));
      most_signal = std::max(most_signal, trials.back().signal);
    }
    for (const Trial& trial : trials) {
      if (trial.signal >= most_signal / 4 && trial.error < best.error) best = trial;
    }
  }
  if (std::abs(best.offset - settings.time_offset) > 0.999 * reach) {
    observations.warnings.emplace_back(
        "the fitted offset is at the end of its range. Give a closer validation.time_offset.");
  }
  return best.offset;
}

void require_overlap_at(const Observations& observations, const Window& window, double offset,
                        double reach) {
  const auto [first, last] = std::ranges::minmax(observations.rows, {}, &Observation::time);
  if (std::ranges::any_of(observations.rows, [&](const Observation& row) {
        const double time = row.time + offset;
        return window.holds(std::clamp(window.from, time - reach, time + reach));
      })) {
    return;
  }
  throw InputError(
      "{}: its times run from {:g} to {:g} s, and none falls between {:g} and {:g} s of the run "
      "with an offset of {:g} s. Check their unit, validation.time_offset and validation.window.",
      observations.source, first.time, last.time, window.from, window.to, offset);
}

}  // namespace

double scaled_model(const Observation& row, double offset, const Prediction& prediction,
                    const ValidationSettings& settings, bool transient) {
  const bool passed = !transient || row.time + offset >= settings.passing_time * (1 - 1e-9);
  return (passed ? settings.factor : 1) * prediction.at(row, offset);
}

void require_overlap(const Observations& observations, const Problem& problem,
                     const ValidationSettings& settings) {
  if (regime_of(problem) != Regime::transient) return;
  require_overlap_at(observations, Window(problem, settings), settings.time_offset,
                     settings.fit_offset ? problem.times().back() / 2 : 0);
}

double align(Observations& observations, const Prediction& prediction,
             const ValidationSettings& settings) {
  const Window window(prediction.problem(), settings);
  const double offset = settings.fit_offset ? fitted_offset(observations, prediction, settings)
                                            : settings.time_offset;
  require_overlap_at(observations, window, offset, 0);
  for (Observation& row : observations.rows) row.time += offset;
  const std::size_t all = observations.rows.size();
  const std::size_t outside = std::erase_if(
      observations.rows, [&](const Observation& row) { return !window.holds(row.time); });
  if (outside == 0) return offset;
  observations.warnings.push_back(
      fmt::format("{} of {} values lie outside {:g} to {:g} s of the run, and are left out.",
                  outside, all, window.from, window.to));
  return offset;
}

}  // namespace fluxloop
