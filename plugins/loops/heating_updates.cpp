#include "plugins/loops/heating_updates.h"

#include <algorithm>
#include <cmath>

namespace fluxloop::loops {
namespace {

/// `total_growth` up to each sample.
std::vector<double> progress_of(std::span<const HeatSample> run) {
  std::vector<double> progress{0};
  for (std::size_t i = 1; i < run.size(); ++i) {
    double most = 0;
    for (std::size_t k = 0; k < run[i].bodies.size(); ++k)
      most = std::max(most, run[i].bodies[k].growth - run[i - 1].bodies[k].growth);
    progress.push_back(progress.back() + most);
  }
  return progress;
}

double peak_voltage(std::span<const HeatSample> run) {
  double peak = 0;
  for (const HeatSample& sample : run) {
    if (sample.is_output) peak = std::max(peak, std::abs(sample.voltage));
  }
  return peak;
}

/// The share of the peak voltage by which a sample's changes if each body has the growth
/// `other(k)`. A body's resistive drop is P / I at direct current, and twice that in a thin skin.
template <typename Other>
double voltage_change(const HeatSample& sample, double peak, const Other& other) {
  double change = 0;
  for (std::size_t k = 0; k < sample.bodies.size(); ++k) {
    const BodyState& body = sample.bodies[k];
    if (body.power <= 0) continue;
    change += std::abs(body.growth - other(k)) * 2 * body.power /
              std::max(2 * body.power, std::abs(sample.current) * peak);
  }
  return change;
}

/// The progress at which each held value is the true one.
std::vector<double> place_knots(std::span<const HeatSample> run, std::span<const double> progress,
                                double widest, double slack) {
  const double peak = peak_voltage(run);
  std::vector<double> knots{0};
  std::size_t last = 0;
  for (std::size_t i = 1; i < run.size(); ++i) {
    const auto before = [&](std::size_t k) { return run[last].bodies[k].growth; };
    if (i + 1 < run.size() && !(run[i].is_output && voltage_change(run[i], peak, before) > slack))
      continue;
    const double count = std::ceil((progress[i] - progress[last]) / widest);
    for (int part = 1; part <= count; ++part)
      knots.push_back(std::lerp(progress[last], progress[i], part / count));
    last = i;
  }
  return knots;
}

/// The time and the growths at which a run first made some progress above zero.
HeatSample sample_at(std::span<const HeatSample> run, std::span<const double> progress, double at) {
  const auto i = static_cast<std::size_t>(
      std::lower_bound(progress.begin() + 1, progress.end() - 1, at) - progress.begin());
  const double share = (at - progress[i - 1]) / (progress[i] - progress[i - 1]);
  HeatSample sample{std::lerp(run[i - 1].time, run[i].time, share)};
  for (std::size_t k = 0; k < run[i].bodies.size(); ++k)
    sample.bodies.push_back(
        {std::lerp(run[i - 1].bodies[k].growth, run[i].bodies[k].growth, share)});
  return sample;
}

}  // namespace

double total_growth(std::span<const HeatSample> run) {
  return progress_of(run).back();
}

std::vector<Update> plan_updates(std::span<const HeatSample> earlier, double widest, double slack) {
  const std::vector<double> progress = progress_of(earlier);
  const std::vector<double> knots = place_knots(earlier, progress, widest, slack);
  std::vector<Update> updates;
  HeatSample before = earlier.front();
  for (std::size_t i = 1; i < knots.size(); ++i) {
    const HeatSample now = sample_at(earlier, progress, (knots[i - 1] + knots[i]) / 2);
    const HeatSample knot = sample_at(earlier, progress, knots[i]);
    Update& update = updates.emplace_back(Update{now.time});
    for (std::size_t k = 0; k < now.bodies.size(); ++k) {
      update.behind.push_back(now.bodies[k].growth - before.bodies[k].growth);
      update.ahead.push_back(knot.bodies[k].growth - now.bodies[k].growth);
    }
    before = now;
  }
  return updates;
}

// A body's power is at most proportional to its resistivity, so its growth errs by at most the
// integral of the gap over the growth.
HoldingError holding_error(std::span<const HeatSample> run) {
  const double peak = peak_voltage(run);
  HoldingError error;
  std::vector<double> drifts(run.front().bodies.size());
  for (std::size_t i = 1; i < run.size(); ++i) {
    for (std::size_t k = 0; k < drifts.size(); ++k) {
      const BodyState& body = run[i].bodies[k];
      const double before = run[i - 1].bodies[k].growth;
      error.largest_gap = std::max(
          {error.largest_gap, std::abs(body.growth - body.held), std::abs(before - body.held)});
      drifts[k] += ((before + body.growth) / 2 - body.held) * (body.growth - before);
      if (!run[i].is_output || drifts[k] == 0) continue;
      error.temperature = std::max(error.temperature, std::abs(drifts[k]) * std::exp(body.growth) /
                                                          std::expm1(run.back().bodies[k].growth));
    }
    if (!run[i].is_output) continue;
    const auto held = [&](std::size_t k) { return run[i].bodies[k].held; };
    error.voltage = std::max(error.voltage, voltage_change(run[i], peak, held));
  }
  return error;
}

}  // namespace fluxloop::loops
