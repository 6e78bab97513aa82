#pragma once

#include <memory>
#include <mutex>

#include "core/node_table.h"
#include "core/projected_stepper.h"
#include "fem/eddy_current/mode_fields.h"
#include "fem/eddy_current/problem.h"

namespace fluxloop::eddy_current {

/// Modes of A and phi on a mesh, and the equations projected on them. It does not change once it is
/// made, and may be shared between threads.
struct ReducedBasis {
  /// A grid is kept with the basis, and a mesh file with its study.
  ReducedBasis(std::optional<GridSpace> own_grid, std::size_t nodes, double finest,
               std::size_t field_modes, std::size_t potential_modes);
  explicit ReducedBasis(const hdf5::Object& group);
  void save(const hdf5::Object& group) const;

  [[nodiscard]] NodalModes nodal_modes(const EddyCurrentProblem& problem) const;
  /// The equations under these weights of the sources.
  [[nodiscard]] ProjectedEquations equations(std::span<const double> weights) const;
  /// B of each mode for the whole device. Those at the points asked for last are kept.
  [[nodiscard]] std::shared_ptr<const Eigen::MatrixXd> flux_at(const EddyCurrentProblem& problem,
                                                               std::span<const Point> points) const;
  [[nodiscard]] SteppingData stepping(const EddyCurrentProblem& problem,
                                      std::span<const Point> probes) const;

  std::optional<GridSpace> grid;
  std::size_t node_count;
  double finest_scale;
  SteppingData data;          ///< Without probes.
  Eigen::MatrixXd terminals;  ///< The e of each source, as columns.
  Eigen::MatrixXd linkages;   ///< Likewise h; empty if there is no coil or applied field.
  std::size_t depth = 0;      ///< The Krylov vectors that its equations need.
  NodeTable fields;           ///< A, as [mode][component].
  NodeTable potentials;
  NodeTable loads;  ///< K times each mode of A, likewise, from which the solver carries on.

 private:
  mutable std::mutex mutex_;
  mutable std::vector<Point> last_points_;
  mutable std::shared_ptr<const Eigen::MatrixXd> last_flux_;
};

}  // namespace fluxloop::eddy_current
