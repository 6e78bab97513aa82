#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/field_model.h"
#include "core/grid_space.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {

/// A transient field as a sum of modes. Each mode holds Ax, Ay, Az and phi, as [component][node];
/// its A is multiplied by its amplitude, and its phi by that amplitude's rate of change.
struct ModalFields {
  std::shared_ptr<const void> owner;  ///< Keeps `space` and `modes` alive.
  const GridSpace* space = nullptr;
  std::vector<std::span<const double>> modes;
  std::vector<double> amplitudes;  ///< [frame][mode]
  std::vector<double> rates;       ///< [frame][mode]
};

[[nodiscard]] std::unique_ptr<Solution> make_solution(
    std::shared_ptr<const EddyCurrentProblem> problem, ModalFields fields,
    std::vector<std::vector<double>> totals, std::vector<double> impulse);

}  // namespace fluxloop::eddy_current
