#include "core/prediction.h"

#include <algorithm>
#include <cmath>

#include "core/cubic.h"
#include "core/error.h"

namespace fluxloop {
namespace {

constexpr double fewest_frames = 1000;
constexpr double most_frames = 20'000;
/// Probes times frames.
constexpr double most_samples = 2e7;
/// As shares of the source's peak: what the frames should miss of it, and what deserves a word.
constexpr double wanted_miss = 1e-4;
constexpr double notable_miss = 2e-3;

bool falls_on_frames(const Observations& observations, std::span<const double> times,
                     double offset) {
  const double slack = 1e-9 * times.back();
  return std::ranges::all_of(observations.rows, [&](const Observation& row) {
    const double time = row.time + offset;
    const auto near = std::ranges::lower_bound(times, time - slack);
    return time < -slack || near == times.end() || *near <= time + slack;
  });
}

/// Times that stand for those at which the model will be read. A fitted offset may lead anywhere.
std::vector<double> check_times(const Observations& observations, double end,
                                const ValidationSettings& settings) {
  constexpr std::size_t most = 10'007;
  std::vector<double> times;
  for (const Observation& row : observations.rows) {
    const double time = row.time + settings.time_offset;
    if (time >= 0 && time <= end && times.size() <= most) times.push_back(time);
  }
  if (!settings.fit_offset && !times.empty() && times.size() <= most) return times;
  times.resize(most);
  for (std::size_t i = 0; i < most; ++i) times[i] = end * (static_cast<double>(i) + 0.5) / most;
  return times;
}

/// The RMS error of interpolating the source between the frames, over its peak. The fields follow
/// the source or lag behind it, so theirs is much the same.
double missed_share(const Problem& problem, std::span<const double> checks) {
  const Waveform& source = *problem.waveform();
  const auto times = problem.times();
  std::vector<double> values;
  for (const double time : times) values.push_back(source.at(time));
  double sum = 0;
  for (const double time : checks)
    sum += std::pow(Cubic(time, times).of(values.data()) - source.at(time), 2);
  const double peak = source.peak(times.back());
  return peak > 0 ? std::sqrt(sum / static_cast<double>(checks.size())) / peak : 0;
}

Case with_close_frames(const Study& study, Observations& observations, bool only_its_times) {
  const ValidationSettings& settings = study.validation();
  const Case& base = study.base();
  const auto times = base.problem->times();
  if (!settings.fit_offset && falls_on_frames(observations, times, settings.time_offset))
    return base;
  Case job = base;
  const std::vector<double> checks = check_times(observations, times.back(), settings);
  double miss = missed_share(*base.problem, checks);
  if (!only_its_times || miss > study.tolerance() || times.size() < 4) {
    const auto frames = static_cast<double>(times.size());
    const auto probes =
        static_cast<double>(std::max(base.probes->points.size(), observations.sites.points.size()));
    const double most = std::floor(std::min(most_frames, most_samples / probes) / frames);
    // Whole divisions of the step keep the study's own times among the frames.
    double parts = std::ceil(fewest_frames / frames);
    for (double done = 1; done < most; parts *= 4) {
      done = std::min(parts, most);
      job = study.vary({{"time.step", base.number("time.step") / done}});
      miss = missed_share(*job.problem, checks);
      if (miss <= wanted_miss) break;
    }
  }
  if (miss > notable_miss) {
    observations.warnings.push_back(fmt::format(
        "the model is interpolated between {} times, which miss {:.2g} % of the source (RMS, of "
        "its peak). The errors include about that much.",
        job.problem->times().size(), 100 * miss));
  }
  return job;
}

/// In each frame, what multiplies the case's applied field.
double source_in(const Problem& problem, std::size_t frame) {
  const Waveform* waveform = problem.waveform();
  const double real_part = frame % 2 == 0 ? 1 : 0;
  return problem.amplitude() *
         (waveform != nullptr ? waveform->at(problem.times()[frame]) : real_part);
}

Vector3 applied_field(const Case& job) {
  Vector3 field{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (const Setting* setting = job.find(fmt::format("excitation.applied_field.{}", axis)))
      field[axis] = setting->number.value_or(0);
  }
  if (field != Vector3{}) return field;
  throw InputError(
      "validation.field: the measurement is of an induced field, and the study has no "
      "excitation.applied_field to subtract. Add that, or set validation.field to total.");
}

}  // namespace

Case case_for(const Study& study, Observations& observations, bool only_its_times) {
  const Regime regime = regime_of(*study.base().problem);
  if (observations.induced && regime != Regime::steady) std::ignore = applied_field(study.base());
  Case job = regime == Regime::transient ? with_close_frames(study, observations, only_its_times)
                                         : study.base();
  const std::size_t points = observations.sites.points.size();
  if (static_cast<double>(points * job.problem->times().size()) > most_samples) {
    throw InputError(
        "{}: its {} points times the study's {} output times exceed the limit of {:.0f}. Give "
        "fewer of either.",
        observations.source, points, job.problem->times().size(), most_samples);
  }
  job.probes = std::make_shared<const Probes>(observations.sites);
  return job;
}

Prediction::Prediction(const Case& job, std::vector<double> flux, bool induced)
    : problem_(job.problem),
      regime_(regime_of(*problem_)),
      times_(problem_->times()),
      flux_(std::move(flux)) {
  // A static model gives the signature, which lacks the applied field already.
  if (!induced || regime_ == Regime::steady) return;
  const Vector3 field = applied_field(job);
  for (std::size_t frame = 0; frame < times_.size(); ++frame) {
    const Vector3 applied = source_in(*problem_, frame) * field;
    for (std::size_t i = 3 * frame; i < flux_.size(); i += 3 * times_.size()) {
      for (std::size_t axis = 0; axis < 3; ++axis) flux_[i + axis] -= applied[axis];
    }
  }
}

double Prediction::at(const Observation& row, double offset) const {
  const double* frames = &flux_[3 * times_.size() * row.site];
  const auto component = [&](std::size_t axis) {
    if (regime_ != Regime::harmonic) return Cubic(row.time + offset, times_).of(frames + axis, 3);
    const double* parts = frames + 6 * static_cast<std::size_t>(row.frequency) + axis;
    if (row.time == at_crest) return std::hypot(parts[0], parts[3]);
    return parts[0] * std::cos(row.time) - parts[3] * std::sin(row.time);
  };
  return row.component == Component::magnitude ? norm({component(0), component(1), component(2)})
                                               : component(static_cast<std::size_t>(row.component));
}

Vector3 Prediction::peaks() const {
  Vector3 peaks{};
  for (std::size_t i = 0; i < flux_.size(); ++i)
    peaks[i % 3] = std::max(peaks[i % 3], std::abs(flux_[i]));
  return peaks;
}

}  // namespace fluxloop
