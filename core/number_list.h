#pragma once

#include <Eigen/Core>
#include <cmath>
#include <span>
#include <vector>

#include "core/error.h"

namespace fluxloop {

/// Puts numbers, vectors and matrices into one list, each with its size.
struct NumberWriter {
  void operator()(double value) { numbers.push_back(value); }
  void operator()(std::size_t count) { numbers.push_back(static_cast<double>(count)); }
  void operator()(const std::vector<double>& values) {
    (*this)(Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values)));
  }
  void operator()(const Eigen::Ref<const Eigen::MatrixXd>& matrix) {
    numbers.insert(numbers.end(),
                   {static_cast<double>(matrix.rows()), static_cast<double>(matrix.cols())});
    for (const double value : matrix.reshaped()) numbers.push_back(value);
  }

  std::vector<double> numbers;
};

/// Takes them out again in the same order. Throws InputError with `complaint` if they do not fit.
struct NumberReader {
  void require(bool condition) const {
    if (!condition) throw InputError("{}", complaint);
  }
  void operator()(double& value) {
    require(!numbers.empty() && std::isfinite(numbers.front()));
    value = numbers.front();
    numbers = numbers.subspan(1);
  }
  void operator()(std::size_t& count) {
    double value = 0;
    (*this)(value);
    require(value >= 0 && value < 1e9);
    count = static_cast<std::size_t>(value);
  }
  void operator()(Eigen::MatrixXd& matrix) {
    std::size_t rows = 0;
    std::size_t columns = 0;
    (*this)(rows);
    (*this)(columns);
    require(rows * columns <= numbers.size());
    matrix.resize(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
    for (double& value : matrix.reshaped()) (*this)(value);
  }
  void operator()(Eigen::VectorXd& vector) {
    Eigen::MatrixXd matrix;
    (*this)(matrix);
    vector = matrix.reshaped();
  }
  void operator()(std::vector<double>& values) {
    Eigen::VectorXd vector;
    (*this)(vector);
    values.assign(vector.begin(), vector.end());
  }

  std::span<const double> numbers;
  const char* complaint;
};

}  // namespace fluxloop
