#include "plugins/loops/pulse_steps.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::loops {
namespace {

constexpr double fewest_steps = 100;
constexpr double largest_change = 0.08;  // of the peak, in a step
constexpr double growth = 1.7;
constexpr double jump_share = 1e-9;  // of the run, which a jump at the start takes

/// From corner to corner of the waveform, the outputs and the cuts, merging those that differ by
/// rounding.
std::vector<PulseStep> straight_runs(const Problem& problem, std::span<const double> cuts) {
  const Waveform& waveform = *problem.waveform();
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
    if (time - now > 1e-12 * end)
      runs.push_back({time - now, time, time > waveform.times.front() ? waveform.at(time) : 0});
    now = time;
    if (is_output) runs.back().is_output = true;
    if (!is_output && time == waveform.times.front() && waveform.values.front() != 0)
      runs.push_back({jump_share * end, time, waveform.values.front()});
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
