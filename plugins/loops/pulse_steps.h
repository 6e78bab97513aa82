#pragma once

#include <span>
#include <vector>

#include "core/problem.h"

namespace fluxloop::loops {

/// A step within which the waveform is linear.
struct PulseStep {
  double duration = 0;
  double time = 0;         ///< At its end.
  double value = 0;        ///< Likewise.
  bool is_output = false;  ///< It ends at an output time.
};

/// Steps through a problem's waveform that are short where its heat changes: while the current
/// does, and as the eddy currents fade after it. Steps end at the outputs, and at the `cuts`.
[[nodiscard]] std::vector<PulseStep> plan_steps(const Problem& problem,
                                                std::span<const double> cuts);

}  // namespace fluxloop::loops
