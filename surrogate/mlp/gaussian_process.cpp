#include "surrogate/mlp/gaussian_process.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/vectors.h"

namespace fluxloop::mlp {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Input = GaussianProcess::Input;
using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The variance of the outputs' means, which are unknown, over that of their variation.
constexpr double mean_variance = 100;
constexpr double shortest_length = 0.1;
constexpr double longest_length = 16;
/// Where two settings change together, the data cannot tell which of them acts. So none is taken
/// to act more than this many times more slowly than the quickest.
constexpr double most_anisotropy = 4;
/// The likelihood is that of so many inputs.
constexpr std::size_t most_fitted = 80;
/// Keeps the kernel's matrix positive definite in floating point.
constexpr double least_nugget = 1e-11;

double kernel(const Input& a, const Input& b, std::span<const double> lengths) {
  double square = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i)
    square += std::pow((a.parameters[i] - b.parameters[i]) / lengths[i], 2);
  const double r = std::sqrt(5 * square);
  return (mean_variance + (1 + r + r * r / 3) * std::exp(-r)) * inner(a.sources, b.sources);
}

/// The lower triangle of the Cholesky factor of the kernel's matrix.
MatrixXd factor_of(std::span<const Input> inputs, std::span<const double> lengths, double nugget) {
  MatrixXd matrix = nugget * MatrixXd::Identity(std::ssize(inputs), std::ssize(inputs));
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = j; i < matrix.rows(); ++i) matrix(i, j) += kernel(inputs[i], inputs[j], lengths);
  }
  return matrix.llt().matrixL();
}

MatrixXd solved(const MatrixXd& factor, MatrixXd right) {
  factor.triangularView<Eigen::Lower>().solveInPlace(right);
  return right;
}

/// A step from some lengths and then a nugget, forth or back along each of them in turn. The last
/// direction stretches all lengths at once, and the nugget goes with their fourth power.
std::vector<double> neighbour(std::vector<double> point, std::size_t move, double factor) {
  const std::size_t size = point.size() - 1;
  const std::size_t axis = move / 2;
  const double step = move % 2 == 0 ? factor : 1 / factor;
  for (std::size_t i = 0; i < size; ++i) point[i] *= i == axis || axis > size ? step : 1;
  if (axis >= size) point.back() /= std::pow(step, 4);
  return point;
}

}  // namespace

// This is a Cholesky factorisation with pivoting, for lengths of a quarter of each range.
std::vector<std::size_t> GaussianProcess::most_informative(std::span<const Input> inputs,
                                                           std::size_t most) {
  const std::vector<double> lengths(inputs.front().parameters.size(), 0.5);
  std::vector<double> variances;
  for (const Input& input : inputs) variances.push_back(kernel(input, input, lengths));
  const double negligible = 1e-10 * std::ranges::max(variances);
  std::vector<std::vector<double>> rows(inputs.size());
  std::vector<std::size_t> chosen;
  while (chosen.size() < most && std::ranges::max(variances) > negligible) {
    const std::size_t next = std::ranges::max_element(variances) - variances.begin();
    const double pivot = std::sqrt(variances[next]);
    const std::vector<double> own = rows[next];
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      rows[i].push_back((kernel(inputs[i], inputs[next], lengths) - inner(own, rows[i])) / pivot);
      variances[i] -= rows[i].back() * rows[i].back();
    }
    chosen.push_back(next);
  }
  return chosen;
}

GaussianProcess::GaussianProcess(std::vector<Input> inputs, std::vector<double> outputs,
                                 double least_noise)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
  // As they are stored.
  for (double& output : outputs_) output = static_cast<float>(output);
  fit(least_noise);
  factorise();
}

// A compass search in the logarithms of the lengths, the variance and the noise's variance.
void GaussianProcess::fit(double least_noise) {
  const auto inputs = std::span(inputs_).first(std::min(inputs_.size(), most_fitted));
  const std::size_t size = inputs.front().parameters.size();
  const auto count = std::ssize(inputs);
  const Index width = std::ssize(outputs_) / std::ssize(inputs_);
  const Eigen::Map<const Rows> outputs(outputs_.data(), count, width);
  // The likelihood sees the outputs only through their covariance, whose factor is narrower.
  MatrixXd covariance = outputs * outputs.transpose() / static_cast<double>(width);
  covariance.diagonal().array() += 1e-13 * covariance.trace() + 1e-30;
  const MatrixXd spread = covariance.llt().matrixL();

  const auto adopt = [&](const std::vector<double>& point) {
    lengths_.assign(point.begin(), point.end() - 1);
    const double shortest = std::max(std::ranges::min(lengths_), shortest_length);
    for (double& length : lengths_)
      length =
          std::clamp(length, shortest_length, std::min(longest_length, most_anisotropy * shortest));
    nugget_ = std::max(point.back(), least_nugget);
    const MatrixXd factor = factor_of(inputs, lengths_, nugget_);
    const double squares = solved(factor, spread).squaredNorm();
    // Each source's mean takes one degree of freedom.
    const auto freedom =
        static_cast<double>(std::max<Index>(count - std::ssize(inputs.front().sources), 1));
    variance_ = std::max(squares / freedom, least_noise * least_noise / nugget_);
    return squares / variance_ + freedom * std::log(variance_) +
           2 * factor.diagonal().array().log().sum();
  };
  std::vector<double> best(size, 2);
  best.push_back(1e-4);
  double least = adopt(best);
  for (const double factor : {2.0, 1.3}) {
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t move = 0; move < 2 * (size + 2); ++move) {
        if (const double cost = adopt(neighbour(best, move, factor)); cost < least - 0.01) {
          least = cost;
          best = lengths_;
          best.push_back(nugget_);
          moved = true;
        }
      }
    }
  }
  adopt(best);
}

void GaussianProcess::factorise() {
  const MatrixXd factor = factor_of(inputs_, lengths_, nugget_);
  const MatrixXd whitened = solved(
      factor,
      Eigen::Map<const Rows>(outputs_.data(), factor.rows(), std::ssize(outputs_) / factor.rows()));
  factor_.assign(factor.data(), factor.data() + factor.size());
  whitened_.assign(whitened.data(), whitened.data() + whitened.size());
}

GaussianProcess::GaussianProcess(const hdf5::Object& group, std::size_t parameters,
                                 std::size_t sources, std::size_t outputs)
    : lengths_(group.read("lengths", parameters)),
      variance_(group.read("variance", 1)[0]),
      nugget_(group.read("nugget", 1)[0]) {
  const std::vector<double> rows = group.read("inputs");
  if (rows.empty() || rows.size() % (parameters + sources) != 0) group.fail();
  for (const double* row = rows.data(); row != rows.data() + rows.size();
       row += parameters + sources) {
    inputs_.push_back({{row, row + parameters}, {row + parameters, row + parameters + sources}});
  }
  outputs_ = group.read("outputs", inputs_.size() * outputs);
  factorise();
}

void GaussianProcess::save(const hdf5::Object& group) const {
  std::vector<double> rows;
  for (const auto& [parameters, sources] : inputs_) {
    rows.insert(rows.end(), parameters.begin(), parameters.end());
    rows.insert(rows.end(), sources.begin(), sources.end());
  }
  const std::size_t count = inputs_.size();
  group.write("inputs", rows, {count, rows.size() / count});
  group.write("outputs", outputs_, {count, outputs_.size() / count}, hdf5::Type::float32);
  group.write("lengths", lengths_);
  group.write("variance", {&variance_, 1});
  group.write("nugget", {&nugget_, 1});
}

GaussianProcess::Posterior GaussianProcess::at(const Input& input) const {
  const Index count = std::ssize(inputs_);
  VectorXd overlaps(count);
  for (Index i = 0; i < count; ++i) overlaps[i] = kernel(inputs_[i], input, lengths_);
  Eigen::Map<const MatrixXd>(factor_.data(), count, count)
      .triangularView<Eigen::Lower>()
      .solveInPlace(overlaps);
  const VectorXd mean =
      Eigen::Map<const MatrixXd>(whitened_.data(), count, std::ssize(whitened_) / count)
          .transpose() *
      overlaps;
  return {{mean.begin(), mean.end()},
          variance_ * std::max(kernel(input, input, lengths_) - overlaps.squaredNorm(), 0.0)};
}

// With the kernel's matrix K, the error at input i is (K^-1 y)_i / (K^-1)_ii.
std::vector<double> GaussianProcess::leave_one_out_errors() const {
  const Index count = std::ssize(inputs_);
  const MatrixXd inverse = solved(Eigen::Map<const MatrixXd>(factor_.data(), count, count),
                                  MatrixXd::Identity(count, count));
  const MatrixXd whitened =
      Eigen::Map<const MatrixXd>(whitened_.data(), count, std::ssize(whitened_) / count);
  const MatrixXd weights = inverse.transpose() * whitened;
  std::vector<double> squares(weights.cols());
  for (Index i = 0; i < count; ++i) {
    const double diagonal = inverse.col(i).squaredNorm();
    for (Index k = 0; k < weights.cols(); ++k)
      squares[k] += std::pow(weights(i, k) / diagonal, 2) / static_cast<double>(count);
  }
  return squares;
}

}  // namespace fluxloop::mlp
