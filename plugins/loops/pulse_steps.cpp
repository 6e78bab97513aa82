#include "plugins/loops/pulse_steps.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::loops {
namespace {

constexpr double fewest_steps = 200;
constexpr double largest_change = 0.04;  // of the peak, in a step
constexpr double growth = 1.4;
constexpr double jump_share = 1e-9;  // of the run, which a jump at the start takes

double action_of(double duration, double from, double to) {
  return duration * (from * from + from * to + to * to) / 3;
}

/// From corner to corner of the waveform and the outputs, merging those that differ by rounding.
std::vector<PulseStep> straight_runs(const Problem& problem) {
  const Waveform& waveform = *problem.waveform();
  const double end = problem.times().back();
  std::vector<std::pair<double, bool>> corners;
  for (const double time : problem.times()) corners.emplace_back(time, true);
  for (const double time : waveform.times) {
    if (time < end) corners.emplace_back(time, false);
  }
  std::ranges::sort(corners);

  std::vector<PulseStep> runs;
  double now = std::min(0.0, waveform.times.front());
  for (const auto& [time, is_output] : corners) {
    if (time - now > 1e-12 * end)
      runs.push_back({time - now, time > waveform.times.front() ? waveform.at(time) : 0});
    now = time;
    if (is_output) runs.back().is_output = true;
    if (!is_output && time == waveform.times.front() && waveform.values.front() != 0)
      runs.push_back({jump_share * end, waveform.values.front()});
  }
  return runs;
}

void mark_updates(std::vector<PulseStep>& steps, double share) {
  double since = 0;
  PulseStep* last = &steps.front();
  for (PulseStep& step : steps) {
    if (since > 0 && since + step.action / 2 > share) {
      last = &step;
      since = 0;
    }
    since += step.action;
    last->action_to_next_update = since;
  }
}

}  // namespace

std::vector<PulseStep> plan_steps(const Problem& problem, int updates) {
  const std::vector<PulseStep> runs = straight_runs(problem);
  const double end = problem.times().back();
  const double peak = problem.waveform()->peak(end);
  double share = 0;
  for (std::size_t i = 0; i < runs.size(); ++i)
    share += action_of(runs[i].duration, i > 0 ? runs[i - 1].value : 0, runs[i].value) / updates;

  std::vector<PulseStep> steps;
  double value = 0;
  double length = INFINITY;
  for (const PulseStep& run : runs) {
    const double from = value;
    const double longest = std::min(
        {end / fewest_steps, largest_change * peak * run.duration / std::abs(run.value - from),
         share / std::max(from * from, run.value * run.value)});
    for (double left = run.duration; left > 0;) {
      length = std::min(growth * length, longest);
      const double duration = left / std::max(1.0, std::ceil(left / length - 0.01));
      left -= duration;
      const double next = std::lerp(run.value, from, left / run.duration);
      steps.push_back(
          {duration, next, action_of(duration, value, next), run.is_output && left <= 0});
      value = next;
    }
  }
  mark_updates(steps, share);
  return steps;
}

}  // namespace fluxloop::loops
