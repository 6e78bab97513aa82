#pragma once

#include "fem/magnetostatic/potential.h"
#include "fem/magnetostatic/reduced.h"

namespace fluxloop::magnetostatic {

/// A basis, which may be empty, enlarged by the responses to every unit source at these
/// coefficients and at their neighbours. It leaves the solver with other coefficients.
[[nodiscard]] ReducedBasis teach(ReducedBasis basis, PotentialSolver& solver,
                                 const Coefficients& coefficients);

}  // namespace fluxloop::magnetostatic
