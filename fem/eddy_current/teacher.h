#pragma once

#include "core/subspace.h"
#include "fem/eddy_current/device.h"
#include "fem/eddy_current/reduced_basis.h"

namespace fluxloop::eddy_current {

/// The load of the field that has these coordinates, on the conductors' nodes.
[[nodiscard]] Eigen::VectorXd load_of(const Device& device, const ReducedBasis& basis,
                                      const Eigen::VectorXd& coordinates);

/// Builds a reduced basis from the solver's responses at frequencies from zero to well beyond the
/// mesh's, taking in only what the basis lacks.
class Teacher {
 public:
  /// Goes on from `known`, if that is not null. The problem must outlive this.
  Teacher(std::shared_ptr<Device> device, const EddyCurrentProblem& problem, double finest_scale,
          std::shared_ptr<const ReducedBasis> known);

  /// The response to a current, for the solver's own stepping.
  void add_response(KrylovBasis& krylov);
  /// That to each source for the whole and the inner basis, and the neighbouring ratios' for the
  /// whole.
  void add_lesson(KrylovBasis& krylov, std::span<const double> conductivities);
  /// The field that has this load, if any, and its decay under the ratios. Returns its coordinates.
  Eigen::VectorXd add_state(const Eigen::VectorXd& load, const std::vector<double>& ratios);

  [[nodiscard]] std::shared_ptr<const ReducedBasis> finish() const;

 private:
  /// Columns of the two subspaces.
  struct Snapshots {
    Eigen::MatrixXd fields;
    Eigen::MatrixXd potentials;
  };

  [[nodiscard]] Eigen::VectorXd field_column(std::span<const double> load) const;
  [[nodiscard]] Eigen::VectorXd potential_column(std::span<const double> potential) const;
  [[nodiscard]] Snapshots snapshots(KrylovBasis& krylov, double tolerance, double speed = 1);
  void absorb(const Snapshots& snapshots, double tolerance, double inner = 0);
  [[nodiscard]] std::vector<Eigen::MatrixXd> products() const;
  void project_sources(ReducedBasis& basis) const;

  std::shared_ptr<Device> device_;
  const EddyCurrentProblem* problem_;
  double finest_scale_;
  std::shared_ptr<const ReducedBasis> known_;
  Eigen::Index nodes_;    ///< Of the conductors.
  Eigen::Index samples_;  ///< In one vector field.
  Subspace fields_;       ///< A, and then its load.
  Subspace potentials_;   ///< The samples of the gradient of phi, and then phi.
  SteppingData data_;
  std::size_t depth_ = 0;
};

}  // namespace fluxloop::eddy_current
