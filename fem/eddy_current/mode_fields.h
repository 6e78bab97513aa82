#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>

#include "core/nodal_space.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop {
class BlockGeometry;
}

namespace fluxloop::eddy_current {

/// How the meshed part of a device stands for the whole.
struct Unfolding {
  Mirrors mirrors{};
  std::size_t dimension = 3;
  double depth = 1;
  const BlockGeometry* blocks = nullptr;  ///< The problem's, if it is a built-in device.

  [[nodiscard]] static Unfolding of(const EddyCurrentProblem& problem);
};

/// Modes of A and of phi at the nodes of a space, or of one rank's piece of it.
struct NodalModes {
  const NodalSpace* space = nullptr;
  std::size_t fields = 0;
  std::size_t potentials = 0;
  /// Each writes all its modes at a node: A as [component][mode].
  std::function<void(std::size_t node, double* out)> field_at;
  std::function<void(std::size_t node, double* out)> potential_at;
  /// Likewise the currents that make each mode of A, at a node of the conductors.
  std::function<void(std::size_t node, double* out)> load_at;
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
/// than either side. Far from a built-in device in open space it is summed from the currents
/// instead. Elsewhere outside the mesh it is NaN.
[[nodiscard]] Eigen::MatrixXd flux_modes(const NodalModes& modes, std::span<const Point> points);

/// On an interface they are those of the point's own region, which is given.
[[nodiscard]] FurtherModes further_modes(const NodalModes& modes, std::span<const Point> points,
                                         std::span<const int> regions);

}  // namespace fluxloop::eddy_current
