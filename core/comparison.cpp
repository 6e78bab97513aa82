#include "core/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "core/error.h"

namespace fluxloop {
namespace {

/// A component stands for the field if the others are below this share of it.
constexpr double negligible_share = 0.05;
constexpr std::size_t most_rows_to_fit = 4000;

double degrees(double angle) {
  return angle * 180 / std::numbers::pi;
}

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

void name_component(Observations& observations, const Prediction& prediction) {
  if (observations.rows.front().component != Component::unnamed) return;
  const Vector3 peaks = prediction.peaks();
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(peaks) - peaks.begin());
  if (std::hypot(peaks[(axis + 1) % 3], peaks[(axis + 2) % 3]) > negligible_share * peaks[axis]) {
    throw InputError(
        "{}: it does not say which component it holds, and the model has peaks of {:.3g}, {:.3g} "
        "and {:.3g} T in Bx, By and Bz there. Name one, or the magnitude, as with --set "
        "validation.component={}",
        observations.source, peaks[0], peaks[1], peaks[2], component_names[axis]);
  }
  for (Observation& row : observations.rows) row.component = static_cast<Component>(axis);
  observations.warnings.push_back(
      fmt::format("the table names no component, so it is compared with {}, the only one that the "
                  "model has there.",
                  component_names[axis]));
}

double scaled_model(const Observation& row, double offset, const Prediction& prediction,
                    const ValidationSettings& settings, bool transient) {
  const bool passed = !transient || row.time + offset >= settings.passing_time * (1 - 1e-9);
  return (passed ? settings.factor : 1) * prediction.at(row, offset);
}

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

/// Moves the times to the run's clock, and keeps the rows in the window.
void align(Observations& observations, const Window& window, double offset) {
  require_overlap_at(observations, window, offset, 0);
  for (Observation& row : observations.rows) row.time += offset;
  const std::size_t all = observations.rows.size();
  const std::size_t outside = std::erase_if(
      observations.rows, [&](const Observation& row) { return !window.holds(row.time); });
  if (outside == 0) return;
  observations.warnings.push_back(
      fmt::format("{} of {} values lie outside {:g} to {:g} s of the run, and are left out.",
                  outside, all, window.from, window.to));
}

/// Whether the table has as many times as places.
bool is_trace(const Observations& observations) {
  std::set<double> times;
  for (const Observation& row : observations.rows) {
    times.insert(row.time);
    if (times.size() >= observations.sites.points.size()) return true;
  }
  return false;
}

std::vector<Agreement> make_groups(const Comparison& comparison) {
  const std::vector<Observation>& rows = comparison.measured.rows;
  std::vector<Agreement> groups;
  std::map<std::pair<std::size_t, double>, std::size_t> known;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Observation& row = rows[i];
    const auto component = static_cast<std::size_t>(row.component);
    std::pair<std::size_t, double> key{row.frequency, row.time};
    if (comparison.along_time) key = {row.site, 0};
    if (comparison.regime == Regime::steady) key = {component, 0};
    const auto [entry, is_new] = known.try_emplace(key, groups.size());
    if (is_new) {
      groups.push_back(
          {comparison.along_time                 ? comparison.measured.sites.names[row.site]
           : comparison.regime == Regime::steady ? std::string(component_names[component])
           : comparison.regime == Regime::harmonic
               ? fmt::format("{:g} Hz, {}", comparison.frequencies[row.frequency],
                             row.time == at_crest ? "amplitude"
                                                  : fmt::format("{:g} deg", degrees(row.time)))
               : fmt::format("{:g} s", row.time)});
    }
    groups[entry->second].rows.push_back(i);
  }
  return groups;
}

double peak_of(const Comparison& comparison, std::span<const std::size_t> rows) {
  double peak = 0;
  for (const std::size_t i : rows)
    peak = std::max(peak, std::abs(comparison.measured.rows[i].value));
  return peak;
}

/// Fills in the errors, as shares of the agreement's peak, and the correlation.
void measure(const Comparison& comparison, std::span<const std::size_t> rows, Agreement& result) {
  const auto count = static_cast<double>(rows.size());
  // Measured from the first row, a constant has no spread whatever the rounding.
  const auto pair_at = [&](std::size_t i) {
    return std::pair(comparison.measured.rows[i].value - comparison.measured.rows[rows[0]].value,
                     comparison.model[i] - comparison.model[rows[0]]);
  };
  std::pair<double, double> mean;
  for (const std::size_t i : rows) {
    mean.first += pair_at(i).first / count;
    mean.second += pair_at(i).second / count;
  }
  double squares = 0;
  double measured_spread = 0;
  double model_spread = 0;
  double covariance = 0;
  for (const std::size_t i : rows) {
    const double error =
        (comparison.model[i] - comparison.measured.rows[i].value) / result.measured_peak;
    squares += error * error;
    result.peak_error = std::max(result.peak_error, std::abs(error));
    const double measured = pair_at(i).first - mean.first;
    const double model = pair_at(i).second - mean.second;
    measured_spread += measured * measured;
    model_spread += model * model;
    covariance += measured * model;
  }
  result.rms_error = std::sqrt(squares / count);
  if (measured_spread > 0 && model_spread > 0) {
    result.correlation =
        std::clamp(covariance / std::sqrt(measured_spread) / std::sqrt(model_spread), -1.0, 1.0);
  }
}

void judge(Comparison& comparison, const ValidationSettings& settings) {
  const std::vector<Observation>& rows = comparison.measured.rows;
  std::vector<std::size_t> all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  Agreement& overall = comparison.overall;
  overall = {.name = "overall", .measured_peak = peak_of(comparison, all), .passed = true};
  if (overall.measured_peak == 0) {
    throw InputError(
        "{}: every value that is compared is zero, so no error can be a share of their peak. "
        "Check its columns, validation.component and the times.",
        comparison.measured.source);
  }
  measure(comparison, all, overall);
  // The parts of one field share its peak: a signature's components, and a frequency's phases.
  std::map<std::uint32_t, double> field_peaks;
  for (const Observation& row : rows)
    field_peaks[row.frequency] = std::max(field_peaks[row.frequency], std::abs(row.value));
  for (Agreement& group : comparison.groups) {
    group.measured_peak = comparison.regime == Regime::transient
                              ? peak_of(comparison, group.rows)
                              : field_peaks[rows[group.rows.front()].frequency];
    // A group with no field, as on a plane of symmetry, is judged against the rest.
    if (group.measured_peak < 1e-9 * overall.measured_peak)
      group.measured_peak = overall.measured_peak;
    measure(comparison, group.rows, group);
    group.passed = group.rms_error <= settings.tolerance &&
                   (settings.peak_tolerance == 0 || group.peak_error <= settings.peak_tolerance);
    overall.passed = overall.passed && group.passed;
  }
}

}  // namespace

Table Comparison::table() const {
  Table table{"comparison"};
  const auto add = [&](const char* name, const auto& number_of) {
    Column& column = table.columns.emplace_back(Column{name});
    column.numbers.reserve(model.size());
    for (const Observation& row : measured.rows) column.numbers.push_back(number_of(row));
  };
  table.columns.push_back({"probe"});
  for (const Observation& row : measured.rows)
    table.columns.back().texts.push_back(measured.sites.names[row.site]);
  for (std::size_t axis = 0; axis < 3 && !along_time; ++axis) {
    add(std::array{"x_m", "y_m", "z_m"}[axis],
        [&](const Observation& row) { return measured.sites.points[row.site][axis]; });
  }
  if (regime == Regime::transient) add("time_s", [](const Observation& row) { return row.time; });
  if (regime == Regime::harmonic) {
    add("frequency_Hz", [&](const Observation& row) { return frequencies[row.frequency]; });
    add("phase_deg",
        [](const Observation& row) { return row.time == at_crest ? NAN : degrees(row.time); });
  }
  table.columns.push_back({"component"});
  for (const Observation& row : measured.rows)
    table.columns.back().texts.emplace_back(
        component_names[static_cast<std::size_t>(row.component)]);
  add("measured_T", [](const Observation& row) { return row.value; });
  table.columns.push_back({"model_T", model});
  add("error_T",
      [&](const Observation& row) { return model[&row - measured.rows.data()] - row.value; });
  return table;
}

void require_overlap(const Observations& observations, const Problem& problem,
                     const ValidationSettings& settings) {
  if (regime_of(problem) != Regime::transient) return;
  require_overlap_at(observations, Window(problem, settings), settings.time_offset,
                     settings.fit_offset ? problem.times().back() / 2 : 0);
}

Comparison compare(Observations observations, const Prediction& prediction,
                   const ValidationSettings& settings) {
  const Problem& problem = prediction.problem();
  Comparison comparison{
      .regime = regime_of(problem),
      .frequencies = {problem.frequencies().begin(), problem.frequencies().end()}};
  const bool transient = comparison.regime == Regime::transient;
  name_component(observations, prediction);
  if (transient) {
    comparison.time_offset = settings.fit_offset ? fitted_offset(observations, prediction, settings)
                                                 : settings.time_offset;
    align(observations, Window(problem, settings), comparison.time_offset);
    comparison.along_time = is_trace(observations);
  }
  comparison.measured = std::move(observations);
  for (const Observation& row : comparison.measured.rows)
    comparison.model.push_back(scaled_model(row, 0, prediction, settings, transient));
  comparison.groups = make_groups(comparison);
  judge(comparison, settings);
  if (comparison.overall.correlation.value_or(0) < -0.9) {
    comparison.measured.warnings.emplace_back(
        "the measurement has the opposite sign. If the probe points the other way, change the "
        "sign of validation.columns.factor.");
  }
  return comparison;
}

}  // namespace fluxloop
