#pragma once

#include <span>
#include <vector>

namespace fluxloop::loops {

/// One body at one moment of a run. Its growth is the logarithm of its resistivity over the cold
/// one.
struct BodyState {
  double growth = 0;
  double held = 0;  ///< The growth that the device was given for the step up to here.
  double power = 0;
};

/// The end of one step of a run.
struct HeatSample {
  double time = 0;
  bool is_output = false;
  double current = 0;
  double voltage = 0;
  std::vector<BodyState> bodies;
};

/// A change of the conductivities, with what an earlier run expects of each body's growth.
struct Update {
  double time = 0;
  std::vector<double> behind;  ///< Since the update before.
  std::vector<double> ahead;   ///< From here to the value that is to be held.
};

/// The sum over the steps of the largest change of any body's growth.
[[nodiscard]] double total_growth(std::span<const HeatSample> run);

/// Updates for a run that goes much as an earlier one did. Each holds the growth from about the
/// middle of its stretch, which spans `widest` at most. An output gets its own value, unless
/// another changes its voltage by less than `slack` of the peak.
[[nodiscard]] std::vector<Update> plan_updates(std::span<const HeatSample> earlier, double widest,
                                               double slack);

/// What a run lost by holding its conductivities.
struct HoldingError {
  double largest_gap = 0;  ///< Between a growth and the one held, at any step.
  double voltage = 0;      ///< At the outputs, against its peak.
  double temperature = 0;  ///< As accumulated by each output, against the body's last rise.
};

[[nodiscard]] HoldingError holding_error(std::span<const HeatSample> run);

}  // namespace fluxloop::loops
