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

// A solver's inverse is symmetric only to its own error, which small remainders would magnify.
MatrixXd Subspace::products(const Eigen::Ref<const MatrixXd>& left,
                            const Eigen::Ref<const MatrixXd>& right) const {
  MatrixXd result = left.topRows(length_).transpose() * right.middleRows(dual_, length_);
  if (dual_ == 0) return result;
  result.noalias() += left.middleRows(dual_, length_).transpose() * right.topRows(length_);
  return result / 2;
}

MatrixXd Subspace::coordinates(const Eigen::Ref<const MatrixXd>& vectors) const {
  return products(columns_, vectors);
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
      candidate -= products(column, candidate)(0, 0) * column;
  }
}

}  // namespace fluxloop
