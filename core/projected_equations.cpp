#include "core/projected_equations.h"

namespace fluxloop {

using Eigen::MatrixXd;
using Eigen::VectorXd;

ProjectedEquations ProjectedEquations::restricted(const MatrixXd& field_columns,
                                                  const MatrixXd& potential_columns) const {
  const Eigen::Index first = field_columns.cols();
  const Eigen::Index second = potential_columns.cols();
  ProjectedEquations result{{}, potential_columns.transpose() * terminal};
  if (linkage.size() > 0) result.linkage = field_columns.transpose() * linkage;
  // The columns of A and of phi do not mix, and the products are symmetric.
  for (const MatrixXd& product : products) {
    const MatrixXd upper = field_columns.transpose() * product.topRows(fields());
    const MatrixXd lower =
        potential_columns.transpose() * product.bottomRightCorner(potentials(), potentials());
    const MatrixXd coupling = upper.rightCols(potentials()) * potential_columns;
    result.products.emplace_back(first + second, first + second)
        << upper.leftCols(fields()) * field_columns,
        coupling, coupling.transpose(), lower * potential_columns;
  }
  return result;
}

EliminatedEquations::EliminatedEquations(const ProjectedEquations& equations,
                                         std::span<const double> conductivities)
    : fields_(equations.fields()),
      terminal_(equations.terminal),
      sum_(conductivities[1] * equations.products[0]) {
  for (std::size_t i = 1; i < equations.products.size(); ++i)
    sum_ += conductivities[i + 1] * equations.products[i];
  conductance_.compute(sum_.bottomRightCorner(terminal_.size(), terminal_.size()));
  const VectorXd rest = VectorXd::Zero(fields_);
  const VectorXd direct = potential(rest, 1);
  load_ = -reaction(rest, direct);
  if (equations.linkage.size() > 0) load_ += equations.linkage;
  resistance_ = terminal_.dot(direct);
}

VectorXd EliminatedEquations::potential(const Eigen::Ref<const VectorXd>& rate,
                                        double current) const {
  return conductance_.solve(current * terminal_ -
                            sum_.topRightCorner(fields_, terminal_.size()).transpose() * rate);
}

VectorXd EliminatedEquations::reaction(const Eigen::Ref<const VectorXd>& rate,
                                       const VectorXd& potential) const {
  return sum_.topLeftCorner(fields_, fields_) * rate +
         sum_.topRightCorner(fields_, terminal_.size()) * potential;
}

MatrixXd EliminatedEquations::inertia() const {
  const MatrixXd half =
      conductance_.matrixL().solve(sum_.bottomLeftCorner(terminal_.size(), fields_));
  MatrixXd result = sum_.topLeftCorner(fields_, fields_);
  result.selfadjointView<Eigen::Lower>().rankUpdate(half.transpose(), -1);
  return result;
}

}  // namespace fluxloop
