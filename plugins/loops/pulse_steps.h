#pragma once

#include <vector>

#include "core/problem.h"

namespace fluxloop::loops {

/// A step within which the waveform is linear. Its action is the integral of that one's square.
struct PulseStep {
  double duration = 0;
  double value = 0;  ///< At its end.
  double action = 0;
  bool is_output = false;            ///< It ends at an output time.
  double action_to_next_update = 0;  ///< Zero unless an update comes before it.
};

/// Steps through a problem's waveform that are short enough to integrate its heat: while the
/// current changes, and as the eddy currents fade after it. About `updates` even shares of the
/// action get an update.
[[nodiscard]] std::vector<PulseStep> plan_steps(const Problem& problem, int updates);

}  // namespace fluxloop::loops
