#include "core/stepper.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {

void check_step(double duration, double value) {
  if (!(duration >= 1e-30 && duration <= 1e18))
    throw InputError("a step of {:g} s cannot be taken. Give a positive length.", duration);
  if (!(std::abs(value) <= 1e30))
    throw InputError("the current or voltage of a step is {}. Give a finite one below 1e30.",
                     value);
}

void hold_voltage(Stepper& stepper, double duration, double volts) {
  check_step(duration, volts);
  constexpr double steps_per_time_constant = 50;
  // The current has settled after this many time constants, and the rest is one step.
  constexpr double settled = 40;
  const double changing = std::min(duration, settled * stepper.time_constant());
  const auto count =
      static_cast<int>(std::ceil(steps_per_time_constant * changing / stepper.time_constant()));
  for (int i = 0; i < count; ++i) stepper.step(changing / count, Drive::voltage(volts));
  if (duration > changing * (1 + 1e-9)) stepper.step(duration - changing, Drive::voltage(volts));
}

}  // namespace fluxloop
