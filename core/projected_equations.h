#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <span>
#include <vector>

namespace fluxloop {

/// Diffusion driven by a current I, projected on modes of a field a that are orthonormal in energy
/// and on modes of a potential p:
///   M a' + G p + a = h I,    G^T a' + L p = e I,    V = e . p + h . a'
/// The matrix [M G; G^T L] is the sum of each conductor's products times its conductivity. It is
/// semidefinite, so the projection is stable and passive whatever the modes.
struct ProjectedEquations {
  [[nodiscard]] Eigen::Index potentials() const { return terminal.size(); }
  [[nodiscard]] Eigen::Index fields() const { return products.front().rows() - potentials(); }
  /// On the combinations of the modes that are the orthonormal columns of these.
  [[nodiscard]] ProjectedEquations restricted(const Eigen::MatrixXd& field_columns,
                                              const Eigen::MatrixXd& potential_columns) const;

  std::vector<Eigen::MatrixXd> products;  ///< For each region but the air.
  Eigen::VectorXd terminal;               ///< e
  Eigen::VectorXd linkage;                ///< h, of coils; empty if it is zero.
};

/// Those equations for some conductivities, with p eliminated: S a' + a = g I and V = R I + g . a'
class EliminatedEquations {
 public:
  /// The conductivities are by region, with the air first.
  EliminatedEquations(const ProjectedEquations& equations, std::span<const double> conductivities);

  /// p for a rate a' and a current.
  [[nodiscard]] Eigen::VectorXd potential(const Eigen::Ref<const Eigen::VectorXd>& rate,
                                          double current) const;
  /// M a' + G p, which is S a' - g I.
  [[nodiscard]] Eigen::VectorXd reaction(const Eigen::Ref<const Eigen::VectorXd>& rate,
                                         const Eigen::VectorXd& potential) const;
  /// S, in its lower triangle.
  [[nodiscard]] Eigen::MatrixXd inertia() const;
  [[nodiscard]] const Eigen::VectorXd& load() const { return load_; }
  [[nodiscard]] double resistance() const { return resistance_; }

 private:
  Eigen::Index fields_;
  Eigen::VectorXd terminal_;
  Eigen::MatrixXd sum_;
  Eigen::LLT<Eigen::MatrixXd> conductance_;
  Eigen::VectorXd load_;
  double resistance_ = 0;
};

}  // namespace fluxloop
