#pragma once

#include <span>
#include <vector>

namespace fluxloop {

/// A signal that is zero before its first sample, linear between samples and held after the last.
struct Waveform {
  std::vector<double> times;  ///< Strictly increasing; at least two.
  std::vector<double> values;

  [[nodiscard]] double at(double time) const;

  /// The integral from the start up to each of the increasing `ends`.
  [[nodiscard]] std::vector<double> integrals(std::span<const double> ends) const;
  /// The largest magnitude up to `end`.
  [[nodiscard]] double peak(double end) const;

  /// How long the signal would need to reach its peak, at the fastest rate with which it changes by
  /// a tenth of that peak before `end`. Zero if it jumps, and infinite if it is zero throughout.
  [[nodiscard]] double rise_time(double end) const;

  /// As `rise_time`, for only those changes that end at one of the increasing `outputs`.
  [[nodiscard]] double rise_time_seen_at(std::span<const double> outputs) const;

  /// Whether both are the same up to `end`, to a millionth of the peak.
  [[nodiscard]] bool agrees_with(const Waveform& other, double end) const;
};

}  // namespace fluxloop
