#pragma once

#include <memory>

#include "fem/magnetostatic/potential.h"
#include "fem/magnetostatic/problem.h"

namespace fluxloop::magnetostatic {

/// The signature of a response to the problem's own sources.
[[nodiscard]] std::unique_ptr<Solution> make_solution(
    std::shared_ptr<const MagnetostaticProblem> problem,
    std::shared_ptr<const PotentialSolver> solver, Response response);

}  // namespace fluxloop::magnetostatic
