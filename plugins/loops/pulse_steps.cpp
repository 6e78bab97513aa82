#include "plugins/loops/pulse_steps.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::loops {
namespace {

constexpr double fewest_steps = 100;
constexpr double largest_change = 0.08;  // of the peak, in a step
constexpr double growth = 1.7;
/// Of the run's shortest time scale, and of the peak.
constexpr double steepest_rise = 0.01;
constexpr double least_edge = 0.1;

/// The least of the rise time that the basis is made for, the time in which the field soaks into
/// the device, and the length of a flat pulse with the same integral of I^2.
double shortest_time_scale(const Problem& problem, double peak) {
  const auto& [times, values] = *problem.waveform();
  const double end = problem.times().back();
  double action = 0;
  for (std::size_t i = 0; i < times.size() && times[i] < end; ++i) {
    const double next = i + 1 < times.size() ? std::min(times[i + 1], end) : end;
    const double to = problem.waveform()->at(next);
    action += (next - times[i]) * (values[i] * values[i] + values[i] * to + to * to) / 3;
  }
  const double depth =
      std::min(problem.finest_scale(), problem.geometry().surroundings().diagonal() / 10);
  return std::min(mu0 * std::ranges::max(problem.conductivities()) * depth * depth / 2,
                  action / (peak * peak));
}

/// The problem's waveform, with its jump at the start and any edge that is as sudden made ramps.
/// The field in the air follows the current at once, but a basis gives it a small time constant, so
/// under a steeper edge its energy would be counted as heat.
Waveform softened(const Problem& problem) {
  const auto& [times, values] = *problem.waveform();
  const double peak = problem.waveform()->peak(problem.times().back());
  const double rise_time = shortest_time_scale(problem, peak);
  const double steepest = peak / (steepest_rise * rise_time);
  Waveform soft;
  const auto add = [&](double time, double value) {
    soft.times.push_back(time);
    soft.values.push_back(value);
  };
  if (values.front() != 0) add(times.front() - steepest_rise * rise_time, 0);
  for (std::size_t i = 0; i < times.size();) {
    add(times[i], values[i]);
    std::size_t last = i;
    while (last + 1 < times.size() &&
           std::abs(values[last + 1] - values[i]) - std::abs(values[last] - values[i]) >
               steepest * (times[last + 1] - times[last]))
      ++last;
    const double height = std::abs(values[last] - values[i]);
    const double end = times[i] + height / steepest;
    // An edge must stay near its new level for as long as the ramp takes, or it is a ripple's.
    std::size_t next = last;
    while (height >= least_edge * peak && next < times.size() && times[next] <= end &&
           std::abs(values[next] - values[last]) < height / 2)
      ++next;
    if (next > last && (next == times.size() || times[next] > end)) {
      add(end, problem.waveform()->at(end));
      i = next;
    } else {
      ++i;
    }
  }
  return soft;
}

/// From corner to corner of the waveform, the outputs and the cuts, merging those that differ by
/// rounding.
std::vector<PulseStep> straight_runs(const Problem& problem, std::span<const double> cuts) {
  const Waveform waveform = softened(problem);
  const double end = problem.times().back();
  std::vector<std::pair<double, bool>> corners;
  for (const double time : problem.times()) corners.emplace_back(time, true);
  for (const std::span<const double> times : {std::span(waveform.times), cuts}) {
    for (const double time : times) {
      if (time < end) corners.emplace_back(time, false);
    }
  }
  std::ranges::sort(corners);

  std::vector<PulseStep> runs;
  double now = std::min(0.0, waveform.times.front());
  for (const auto& [time, is_output] : corners) {
    if (time - now > 1e-12 * end) runs.push_back({time - now, time, waveform.at(time)});
    now = time;
    if (is_output) runs.back().is_output = true;
  }
  return runs;
}

}  // namespace

std::vector<PulseStep> plan_steps(const Problem& problem, std::span<const double> cuts) {
  const double end = problem.times().back();
  const double peak = problem.waveform()->peak(end);
  std::vector<PulseStep> steps;
  double from = 0;
  double length = INFINITY;
  for (const PulseStep& run : straight_runs(problem, cuts)) {
    const double longest = std::min(
        end / fewest_steps, largest_change * peak * run.duration / std::abs(run.value - from));
    for (double left = run.duration; left > 0;) {
      length = std::min(length, longest);
      const double duration = left / std::max(1.0, std::ceil(left / length - 0.01));
      length += (growth - 1) * duration;
      left -= duration;
      steps.push_back({duration, run.time - left, std::lerp(run.value, from, left / run.duration),
                       run.is_output && left <= 0});
    }
    from = run.value;
  }
  return steps;
}

}  // namespace fluxloop::loops
