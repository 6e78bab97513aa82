#include "fem/eddy_current/excitation.h"

#include <fmt/format.h>

#include <numeric>

#include "core/error.h"
#include "core/waveform_file.h"

namespace fluxloop::eddy_current {
namespace {

constexpr double max_output_times = 1e6;
constexpr std::size_t max_frequencies = 10'000;
/// As a share of the run, for a loop that cannot bound its current's rise.
constexpr double shortest_driven_rise = 0.01;
/// Far longer than any device needs to settle, in s.
constexpr double soaking_time = 1e9;

std::vector<double> read_times(Section& time) {
  double end = 0;
  double step = 0;
  time.add("end", end,
           {.unit = "s",
            .minimum = 1e-12,
            .maximum = 1e6,
            .required = true,
            .doc = "The last output time."});
  time.add("step", step,
           {.unit = "s",
            .above = 0,
            .required = true,
            .doc = "The interval between outputs. The accuracy does not depend on it."});
  if (step > end * (1 + 1e-9)) {
    time.fail("step", fmt::format("{:g} s is longer than time.end, {:g} s. Shorten it; a bare "
                                  "number is in s.",
                                  step, end));
  }
  if (end / step > max_output_times) {
    time.fail("step", fmt::format("it gives more output times than the limit of {}. Lengthen it, "
                                  "or check time.end; a bare number is in s.",
                                  max_output_times));
  }
  std::vector<double> times(static_cast<std::size_t>(std::ceil(end / step - 1e-6)), end);
  for (std::size_t i = 1; i < times.size(); ++i) times[i - 1] = static_cast<double>(i) * step;
  return times;
}

/// The waveform's own rise time, whatever the outputs. Only an edge that is very short against the
/// run, such as a step, is resolved no further than it has diffused when an output sees it.
double rise_time_to_resolve(const Waveform& waveform, std::span<const double> times) {
  const double end = times.back();
  const double own = waveform.rise_time(end);
  if (own >= end / 50) return own;
  return std::max(own, std::clamp(waveform.rise_time_seen_at(times), 1e-6 * end, end));
}

/// The same after it has held its first value for long.
Waveform soaked(Waveform waveform) {
  waveform.times.insert(waveform.times.begin(), {waveform.times.front() - 2 * soaking_time,
                                                 waveform.times.front() - soaking_time});
  waveform.values.insert(waveform.values.begin(), {0, waveform.values.front()});
  return waveform;
}

/// Reads the excitation around what `read_signal` declares in it.
void read_sources(Section& study, Settings& settings, const Section::Body& read_field,
                  const Section::Body& read_signal) {
  study.section("excitation", Role::source, [&](Section& excitation) {
    if (settings.applies_field) {
      read_field(excitation);
    } else if (excitation.peek("applied_field") != nullptr) {
      excitation.fail(
          "applied_field",
          "a current drives this device, and one study has one signal. Remove this; or solve a "
          "mesh file in the field alone, with no terminal or coil, and add the results.");
    }
    read_signal(excitation);
    excitation.add(
        "scale", settings.amplitude,
        {.minimum = -1e12, .maximum = 1e12, .doc = "Multiplies the current or the applied field."});
  });
}

void read_harmonic(Section& study, Settings& settings, const Section::Body& read_field) {
  if (study.peek("time") != nullptr) study.fail("frequencies", "give these or time, not both.");
  const std::size_t count = study.peek("frequencies")->children.size();
  if (study.peek("frequencies")->kind != Node::Kind::list || count == 0)
    study.fail("frequencies", "give a list of them in square brackets, such as [50 Hz].");
  if (count > max_frequencies)
    study.fail("frequencies", fmt::format("there are more than the limit of {}.", max_frequencies));
  double current = 1;
  read_sources(study, settings, read_field, [&](Section& excitation) {
    if (excitation.peek("waveform") != nullptr)
      excitation.fail(
          "waveform",
          "with frequencies the source is a cosine. Remove this, or give time instead.");
    if (settings.applies_field) return;
    excitation.add(
        "current", current,
        {.unit = "A",
         .minimum = -1e12,
         .maximum = 1e12,
         .required = true,
         .doc = "With frequencies, the current's amplitude: its peak, not its RMS value."});
  });
  settings.amplitude *= current;
  study.set_role(Role::material);
  study.add("frequencies", settings.frequencies, count,
            {.unit = "Hz",
             .minimum = 0,
             .maximum = 1e9,
             .doc = "In place of time: a list of those at which to find the periodic state."});
  study.set_role(Role::none);
  settings.times.resize(2 * count);
  std::iota(settings.times.begin(), settings.times.end(), 0);
  settings.rise_time =
      std::min(soaking_time, 1 / (2 * std::numbers::pi * std::ranges::max(settings.frequencies)));
}

void read_transient(Section& study, Settings& settings, const Section::Body& read_field) {
  CurrentSource source;
  const std::optional<double> driven = study.loop_rise_time();
  const bool has_waveform =
      !driven || settings.applies_field || study.peek("excitation") != nullptr;
  if (has_waveform) {
    read_sources(study, settings, read_field, [&](Section& excitation) {
      source = (settings.applies_field ? read_multiplier : read_current)(excitation, "waveform");
    });
  }
  std::string start = "rest";
  study.section("time", Role::view, [&](Section& time) {
    settings.times = read_times(time);
    time.add("start", start,
             {.choices = {"rest", "steady"},
              .doc = "Before the waveform's first sample the source is zero, or has always had "
                     "that value."});
  });
  const double end = settings.times.back();
  settings.rise_time = driven ? std::clamp(*driven, shortest_driven_rise * end, end) : INFINITY;
  if (!has_waveform) {
    // Outside its loop such a study has a current that rises as fast, to 1 A.
    settings.waveform = std::make_shared<const Waveform>(Waveform{{0, settings.rise_time}, {0, 1}});
    return;
  }
  const std::string key =
      fmt::format("{} {}", start, static_cast<const void*>(source.samples.get()));
  settings.waveform =
      start == "rest" ? source.samples
                      : study.files().get<Waveform>(key, [&] { return soaked(*source.samples); });
  settings.amplitude *= source.factor;
  if (!source.note.empty()) settings.warnings.push_back(source.note);
  if (settings.applies_field && source.samples->values.front() != 0 &&
      study.peek("time")->find("start") == nullptr) {
    settings.warnings.emplace_back(
        "the applied field jumps from zero at the waveform's first sample. If it was there long "
        "before, set time.start: steady; if not, time.start: rest.");
  }
  settings.rise_time =
      std::min(settings.rise_time,
               *study.files().get<double>(
                   fmt::format("rise time {} {} {}", key, settings.times.front(), end), [&] {
                     require_coverage(source, end, study.where("excitation.waveform"));
                     return rise_time_to_resolve(*settings.waveform, settings.times);
                   }));
}

}  // namespace

void read_excitation(Section& study, Settings& settings, const Section::Body& read_field) {
  (study.peek("frequencies") != nullptr ? read_harmonic : read_transient)(study, settings,
                                                                          read_field);
  study.skip("frequencies");
  study.skip("time");
}

}  // namespace fluxloop::eddy_current
