#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>

#include "core/nodal_space.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {

/// How the meshed part of a device stands for the whole.
struct Unfolding {
  Mirrors mirrors{};
  std::size_t dimension = 3;
  double depth = 1;

  [[nodiscard]] static Unfolding of(const EddyCurrentProblem& problem) {
    return {problem.geometry().mirrors(), problem.geometry().dimension(), problem.depth()};
  }
};

/// Modes of A and of phi at the nodes of a space, or of one rank's piece of it.
struct NodalModes {
  const NodalSpace* space = nullptr;
  std::size_t fields = 0;
  std::size_t potentials = 0;
  /// Each writes all its modes at a node: A as [component][mode].
  std::function<void(std::size_t node, double* out)> field_at;
  std::function<void(std::size_t node, double* out)> potential_at;
  std::function<int(std::size_t cell)> region_of;
  Unfolding unfolding;
  std::function<void(std::span<double>)> sum = [](std::span<double>) {};  ///< Over the ranks.
};

/// The modes at some points of the whole device, with a column for each point's each component.
struct FurtherModes {
  Eigen::MatrixXd fields;      ///< A
  Eigen::MatrixXd potentials;  ///< phi and then its gradient; zero in the air.
};

/// The curl of A, likewise. Derivatives jump from cell to cell, and on a face their mean is closer
/// than either side. Outside the mesh it is NaN.
[[nodiscard]] Eigen::MatrixXd flux_modes(const NodalModes& modes, std::span<const Point> points);

/// On an interface they are those of the point's own region, which is given.
[[nodiscard]] FurtherModes further_modes(const NodalModes& modes, std::span<const Point> points,
                                         std::span<const int> regions);

}  // namespace fluxloop::eddy_current
