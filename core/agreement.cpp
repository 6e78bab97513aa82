// The figures by which a comparison passes or fails.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/comparison.h"
#include "core/error.h"

namespace fluxloop {
namespace {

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

}  // namespace

void Comparison::judge(const ValidationSettings& settings) {
  const std::vector<Observation>& rows = measured.rows;
  std::vector<std::size_t> all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  overall = {.name = "overall", .measured_peak = peak_of(*this, all), .passed = true};
  if (overall.measured_peak == 0) {
    throw InputError(
        "{}: every value that is compared is zero, so no error can be a share of their peak. "
        "Check its columns, validation.component and the times.",
        measured.source);
  }
  measure(*this, all, overall);
  // The parts of one field share its peak: a signature's components, and a frequency's phases.
  std::map<std::uint32_t, double> field_peaks;
  for (const Observation& row : rows)
    field_peaks[row.frequency] = std::max(field_peaks[row.frequency], std::abs(row.value));
  for (Agreement& group : groups) {
    group.measured_peak = regime == Regime::transient
                              ? peak_of(*this, group.rows)
                              : field_peaks[rows[group.rows.front()].frequency];
    // A group with no field, as on a plane of symmetry, is judged against the rest.
    if (group.measured_peak < 1e-9 * overall.measured_peak)
      group.measured_peak = overall.measured_peak;
    measure(*this, group.rows, group);
    group.passed = group.rms_error <= settings.tolerance &&
                   (settings.peak_tolerance == 0 || group.peak_error <= settings.peak_tolerance);
    overall.passed = overall.passed && group.passed;
  }
}

}  // namespace fluxloop
