#pragma once

#include <span>
#include <vector>

#include "core/waveform.h"

namespace fluxloop {

/// Solutions of tau z' + z = u that start from rest, as [time][time constant].
struct Relaxation {
  std::vector<double> values;
  std::vector<double> rates;  ///< z', as the time is approached from before.
};

/// Integrates exactly from sample to sample, so the result does not depend on the `times`, which
/// must increase. Each time constant must be positive.
[[nodiscard]] Relaxation relax(const Waveform& input, std::span<const double> time_constants,
                               std::span<const double> times);

}  // namespace fluxloop
