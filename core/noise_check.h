#pragma once

#include <span>
#include <vector>

namespace fluxloop {

/// Samples among which something stands out from the noise.
struct Signal {
  std::size_t first = 0;
  std::size_t last = 0;  ///< One past it.
  double period = 0;     ///< Of its fastest part, in samples; zero for a spike or an edge.
};

/// What averaging has taken from a stretch of a record, over which the noise is steady.
struct Remainder {
  std::span<const double> record;
  std::span<const double> values;  ///< The record less its average.
  /// For each value, the number of samples that were averaged with it; 1 if it was kept.
  std::span<const std::size_t> run_lengths;
  /// The noise is taken to have at least this standard deviation.
  double least_noise = 0;
};

/// The spikes, edges, tones and chirps in a remainder. Noise, white or limited in its bandwidth,
/// passes for one of them about once in ten million samples.
[[nodiscard]] std::vector<Signal> find_signals(const Remainder& remainder);

}  // namespace fluxloop
