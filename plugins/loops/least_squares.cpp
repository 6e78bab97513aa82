#include "plugins/loops/least_squares.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

namespace fluxloop::loops {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int most_iterations = 30;
constexpr double difference = 0.01;
constexpr double longest_step = 0.7;
constexpr double settled_step = 1e-4;
/// A direction whose effect is below this share of the strongest one's is lost in the roughness.
constexpr double least_effect = 1e-4;

double student_factor(double freedom) {
  return quantile(boost::math::students_t(freedom), 0.975);
}

std::vector<double> margins_of(const MatrixXd& jacobian, const VectorXd& residuals,
                               std::span<const std::size_t> neighbours) {
  double correlation = 0;
  for (Index i = 0; i < residuals.size(); ++i) {
    if (const auto other = static_cast<Index>(neighbours[i]); other != i)
      correlation += residuals[i] * residuals[other];
  }
  correlation =
      residuals.isZero(0) ? 0 : std::clamp(correlation / residuals.squaredNorm(), 0.0, 0.99);
  const auto freedom = static_cast<double>(jacobian.rows() - jacobian.cols());
  const double variance = residuals.squaredNorm() / freedom * (1 + correlation) / (1 - correlation);

  const Eigen::SelfAdjointEigenSolver<MatrixXd> modes(jacobian.transpose() * jacobian);
  std::vector<double> margins;
  for (const auto& shares : modes.eigenvectors().rowwise()) {
    double sum = 0;
    for (Index k = 0; k < shares.size(); ++k) {
      const bool felt =
          modes.eigenvalues()[k] > least_effect * least_effect * modes.eigenvalues().maxCoeff();
      sum += felt ? variance * shares[k] * shares[k] / modes.eigenvalues()[k]
             : std::abs(shares[k]) > 0.01 ? INFINITY
                                          : 0;
    }
    margins.push_back(student_factor(freedom) * std::sqrt(sum));
  }
  return margins;
}

}  // namespace

LeastSquaresFit fit_least_squares(
    const std::function<std::vector<double>(std::span<const double>)>& residuals_at,
    std::vector<double> start, std::span<const std::size_t> neighbours) {
  LeastSquaresFit fit;
  const auto evaluate = [&](const VectorXd& at) -> VectorXd {
    ++fit.evaluations;
    const std::vector<double> values = residuals_at({at.data(), start.size()});
    return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
  };
  VectorXd point = Eigen::Map<const VectorXd>(start.data(), std::ssize(start));
  VectorXd residuals = evaluate(point);
  MatrixXd jacobian(residuals.size(), point.size());
  double damping = 1e-6;
  for (int iteration = 0; iteration < most_iterations && !fit.converged; ++iteration) {
    for (Index i = 0; i < point.size(); ++i)
      jacobian.col(i) =
          (evaluate(point + difference * VectorXd::Unit(point.size(), i)) - residuals) / difference;
    const MatrixXd normal = jacobian.transpose() * jacobian;
    for (bool improved = false; !improved && !fit.converged; damping *= improved ? 0.1 : 30) {
      VectorXd step = -(normal + std::max(damping, 1e-9) * normal.trace() *
                                     MatrixXd::Identity(point.size(), point.size()))
                           .ldlt()
                           .solve(jacobian.transpose() * residuals);
      const double length = step.lpNorm<Eigen::Infinity>();
      fit.converged = !(length >= settled_step);
      if (fit.converged) break;
      step *= std::min(1.0, longest_step / length);
      const VectorXd tried = evaluate(point + step);
      improved = tried.squaredNorm() < residuals.squaredNorm();
      if (!improved) continue;
      point += step;
      residuals = tried;
    }
  }
  fit.parameters.assign(point.begin(), point.end());
  fit.margins = margins_of(jacobian, residuals, neighbours);
  fit.residuals.assign(residuals.begin(), residuals.end());
  return fit;
}

}  // namespace fluxloop::loops
