#pragma once

#include <Eigen/Core>

#include "core/anchors.h"
#include "core/reduced_model.h"
#include "fem/magnetostatic/dipole_tree.h"
#include "fem/magnetostatic/plating.h"

namespace fluxloop::magnetostatic {

class MagnetostaticProblem;

/// A region that is not magnetic counts as having this susceptibility times depth.
inline constexpr double least_susceptibility = 1e-8;

/// The logarithms of those of the regions but the air.
[[nodiscard]] Anchors::Key susceptibility_key(std::span<const double> susceptibilities);

/// Modes of the magnetisation at the steel's Gauss points, orthonormal under the rule. Each has
/// [point][component] times the root of the point's weight.
struct ReducedBasis {
  std::vector<Point> positions;
  std::vector<double> reaches;
  std::vector<double> roots;
  std::vector<double> regions;
  Eigen::MatrixXd modes;
  Eigen::MatrixXd gradients;  ///< Of the potential that each mode makes, laid out likewise.
  Eigen::MatrixXd inner;  ///< The inner basis's coordinates, against which errors are estimated.
  Anchors anchors;
  Plating plating;         ///< Empty in a model of the first revision.
  Eigen::MatrixXd slopes;  ///< Of that potential across the plating, with a row for each side.
};

/// Projects M / chi + grad phi(M) = B0 + Br / chi on such modes, and then likewise the response
/// to the double layers.
class Reduced final : public ReducedModel {
 public:
  explicit Reduced(ReducedBasis basis);

  [[nodiscard]] const ReducedBasis& basis() const { return basis_; }

  [[nodiscard]] std::unique_ptr<Solution> solve(const Case& job) override;
  void save(const hdf5::Object& group) const override;
  [[nodiscard]] std::size_t size() const override { return basis_.modes.cols(); }
  [[nodiscard]] double finest_scale() const override { return 0; }
  [[nodiscard]] std::optional<std::string> obstacle(const Case& job, std::span<const Site> sites,
                                                    std::span<const double> flux,
                                                    double tolerance) const override;

 private:
  /// `invert` gives the coordinates of the response to a load.
  [[nodiscard]] DipoleTree::Moments moments(
      const MagnetostaticProblem& problem, const Eigen::VectorXd& load,
      const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& invert) const;

  ReducedBasis basis_;
  std::shared_ptr<const DipoleTree> tree_;
  Eigen::MatrixXd demagnetisation_;
  std::vector<Eigen::MatrixXd> products_;    ///< By region.
  std::vector<Eigen::MatrixX3d> integrals_;  ///< Of the modes, by region.
};

}  // namespace fluxloop::magnetostatic
