#include "core/stepper.h"

#include <cmath>

namespace fluxloop {

void check_step(double duration, double value) {
  if (!(duration >= 1e-30 && duration <= 1e18))
    throw InputError("a step of {:g} s cannot be taken. Give a positive length.", duration);
  if (!(std::abs(value) <= 1e30))
    throw InputError("the current or voltage of a step is {}. Give a finite one below 1e30.",
                     value);
}

}  // namespace fluxloop
