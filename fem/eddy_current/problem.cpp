#include "fem/eddy_current/problem.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/phasors.h"
#include "meshes/mirrors.h"

namespace fluxloop::eddy_current {
namespace {

constexpr std::size_t most_delays = 9;

double largest_of(std::span<const double> values) {
  return std::ranges::max(values, {}, [](double value) { return std::abs(value); });
}

/// Spread over the periods, and enough to tell a few frequencies wholly apart.
std::vector<double> delays_for(std::vector<double> frequencies) {
  const std::size_t count = std::min(2 * frequencies.size() - 1, most_delays);
  std::erase(frequencies, 0);
  if (frequencies.empty()) frequencies = {1};
  const auto [low, high] = std::ranges::minmax(frequencies);
  std::vector<double> delays;
  for (std::size_t k = 0; k < count; ++k) {
    const double share = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
    delays.push_back(std::pow(16 * high / low, share) / (8 * std::numbers::pi * high));
  }
  return delays;
}

}  // namespace

std::vector<double> ratios_of(std::span<const double> values) {
  std::vector<double> ratios;
  for (const double value : values) {
    int exponent = 0;
    const double mantissa = std::frexp(value / largest_of(values), &exponent);
    ratios.push_back(std::ldexp(std::round(std::ldexp(mantissa, 40)), exponent - 40));
  }
  return ratios;
}

double EddyCurrentProblem::largest_conductivity() const {
  return largest_of(settings_.conductivities);
}

double EddyCurrentProblem::strength() const {
  return largest_of(settings_.sources);
}

std::vector<double> EddyCurrentProblem::direction() const {
  if (strength() != 0) return ratios_of(settings_.sources);
  std::vector<double> any = settings_.sources;
  any.back() = 1;
  return any;
}

double EddyCurrentProblem::input(std::size_t frame) const {
  if (settings_.waveform) return settings_.waveform->at(settings_.times[frame]);
  return frame % 2 == 0 ? 1 : 0;
}

Forcing EddyCurrentProblem::forcing() const {
  return [this](std::span<const double> time_constants) {
    return settings_.waveform ? relax(*settings_.waveform, time_constants, settings_.times)
                              : alternate(settings_.frequencies, time_constants);
  };
}

double EddyCurrentProblem::field_factor() const {
  return std::sqrt(depth() / count_images(geometry().mirrors()));
}

void EddyCurrentProblem::require_current() const {
  if (!settings_.applies_field) return;
  throw InputError(
      "stepping drives a current, and this device has only excitation.applied_field. Drive it "
      "through a terminal or a coil.");
}

std::vector<Quantity> EddyCurrentProblem::further_quantities() const {
  return {{"A", "Wb_per_m", 3}, {"phi", "V", 1}, {"J", "A_per_m2", 3}};
}

Totals EddyCurrentProblem::totals() const {
  return {"terminal", {"current_A", "voltage_V", "magnetic_energy_J", "joule_power_W"}};
}

Table EddyCurrentProblem::probe_table(const Probes& probes, std::span<const double> flux) const {
  Table table{"probes", {{"probe"}, {"time_s"}, {"Bx_T"}, {"By_T"}, {"Bz_T"}}};
  std::size_t next = 0;
  for (const std::string& name : probes.names) {
    for (const double time : settings_.times) {
      table.columns[0].texts.push_back(name);
      table.columns[1].numbers.push_back(time);
      for (std::size_t axis = 0; axis < 3; ++axis)
        table.columns[2 + axis].numbers.push_back(flux[next++]);
    }
  }
  return table;
}

// The skin depth at the angular frequency of a sine that rises as fast as the source.
double EddyCurrentProblem::finest_scale() const {
  return std::sqrt(2 * settings_.rise_time / (mu0 * largest_conductivity()));
}

// A factor common to all conductivities only stretches time, so their ratios are what counts.
std::vector<double> EddyCurrentProblem::work_key() const {
  std::vector<double> key = ratios();
  std::ranges::copy(direction(), std::back_inserter(key));
  return key;
}

std::vector<double> EddyCurrentProblem::source_signals(
    std::span<const double> time_constants) const {
  const std::vector<double> delays = settings_.waveform
                                         ? std::vector(time_constants.begin(), time_constants.end())
                                         : delays_for(settings_.frequencies);
  const Relaxation delayed = forcing()(delays);
  std::vector<double> signals;
  for (std::size_t frame = 0; frame < settings_.times.size(); ++frame) {
    for (const double source : settings_.sources) {
      signals.push_back(source * settings_.amplitude * input(frame));
      for (std::size_t k = 0; k < delays.size(); ++k)
        signals.push_back(source * settings_.amplitude * delayed.values[frame * delays.size() + k]);
    }
  }
  return signals;
}

}  // namespace fluxloop::eddy_current
