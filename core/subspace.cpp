#include "core/subspace.h"

#include <algorithm>
#include <cmath>

namespace fluxloop {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Subspace Subspace::padded(const MatrixXd& columns, Index length) {
  MatrixXd longer = MatrixXd::Zero(length, columns.cols());
  longer.topRows(columns.rows()) = columns;
  return {std::move(longer), length};
}

MatrixXd Subspace::coordinates(const Eigen::Ref<const MatrixXd>& vectors) const {
  return columns_.topRows(length_).transpose() * vectors.middleRows(dual_, length_);
}

double Subspace::norm(const Eigen::Ref<const VectorXd>& vector) const {
  return std::sqrt(std::max(0.0, vector.head(length_).dot(vector.segment(dual_, length_))));
}

void Subspace::absorb(MatrixXd candidates, double tolerance) {
  candidates -= columns_ * coordinates(candidates);
  VectorXd norms(candidates.cols());
  while (norms.size() > 0) {
    for (Index i = 0; i < norms.size(); ++i) norms[i] = norm(candidates.col(i));
    Index worst = 0;
    if (!(norms.maxCoeff(&worst) > tolerance)) return;
    // A small remainder has lost its orthogonality to rounding, which a second pass restores.
    VectorXd column = candidates.col(worst);
    column -= columns_ * coordinates(column).col(0);
    column /= norm(column);
    columns_.conservativeResize(Eigen::NoChange, size() + 1);
    columns_.rightCols<1>() = column;
    candidates.col(worst) = candidates.rightCols<1>();
    candidates.conservativeResize(Eigen::NoChange, candidates.cols() - 1);
    norms.resize(candidates.cols());
    for (auto candidate : candidates.colwise())
      candidate -= column.head(length_).dot(candidate.segment(dual_, length_)) * column;
  }
}

}  // namespace fluxloop
