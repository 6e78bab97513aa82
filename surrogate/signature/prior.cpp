#include "surrogate/signature/prior.h"

#include <cmath>
#include <cstdlib>

namespace fluxloop::signature {
namespace {

constexpr std::size_t per_section = across * across;

/// For `side` points a side in one or two dimensions, within `reach` of the middle, that vary
/// together over `length`. Both are in spacings.
Matrix smooth_root(std::size_t side, std::size_t dimensions, double length, double reach) {
  const std::size_t count = dimensions == 1 ? side : side * side;
  const auto place = [&](std::size_t i) {
    const auto [row, column] = std::div(static_cast<long>(i), static_cast<long>(side));
    const double middle = static_cast<double>(side - 1) / 2;
    return Point{static_cast<double>(column) - middle,
                 dimensions == 1 ? 0 : static_cast<double>(row) - middle, 0};
  };
  Matrix covariance(count, count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const bool within = norm(place(i)) <= reach && norm(place(j)) <= reach;
      covariance(i, j) =
          within ? std::exp(-0.5 * std::pow(norm(place(i) - place(j)) / length, 2)) : 0;
    }
  }
  return low_rank_root(std::move(covariance), 1e-8);
}

}  // namespace

std::vector<Prior> make_priors(std::size_t along) {
  constexpr double rough = 0.1;
  constexpr double anywhere = 1e9;
  const auto length = static_cast<double>(along);
  std::vector<Prior> priors;

  for (const double smoothness : {rough, length / 8, length / 2.5}) {
    const Matrix root = smooth_root(along, 1, smoothness, anywhere);
    for (const auto& [width, reach] :
         {std::pair{rough, 0.0}, {rough, 1.5}, {rough, anywhere}, {2.0, anywhere}}) {
      priors.push_back({root, smooth_root(across, 2, width, reach)});
    }
  }
  return priors;
}

std::vector<Matrix> covariances_of(const Observations& seen, std::span<const Prior> priors) {
  const std::size_t count = seen.values.size();
  std::vector<Matrix> result;
  for (const Prior& prior : priors) {
    const std::size_t along = prior.along.columns;
    const std::size_t width = prior.section.rows;
    const Matrix narrowed =
        product(MatrixView{seen.fields.values.data(), 3 * count * along, per_section},
                prior.section.view().t());
    Matrix features(count, 3 * prior.along.rows * width);
    for (std::size_t i = 0; i < 3 * count; ++i) {
      multiply(prior.along.view(), MatrixView{&narrowed.values[i * along * width], along, width},
               MatrixView{&features.values[i * prior.along.rows * width], prior.along.rows, width});
    }
    add_gram(result.emplace_back(count, count), features);
  }
  Matrix& offset = result.emplace_back(count, count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      offset(i, j) = seen.places[i] % 3 == seen.places[j] % 3 ? 1 : 0;
  }
  return result;
}

Matrix Covariance::applied_to(const Matrix& rows) const {
  Matrix result(rows.rows, rows.columns);
  const std::size_t count = moments.rows;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    multiply(MatrixView{&rows.values[axis * count], rows.rows, count, rows.columns}, moments.view(),
             MatrixView{&result.values[axis * count], rows.rows, count, rows.columns});
    for (std::size_t i = 0; i < rows.rows; ++i)
      result(i, 3 * count + axis) = offset * rows(i, 3 * count + axis);
  }
  return result;
}

Covariance combine(std::span<const Prior> priors, std::span<const double> scales) {
  const std::size_t count = priors.front().along.columns * per_section;
  Covariance sum{Matrix(count, count), scales.back()};
  for (std::size_t k = 0; k < priors.size(); ++k) {
    const Matrix along = product(priors[k].along.view().t(), priors[k].along.view());
    const Matrix section = product(priors[k].section.view().t(), priors[k].section.view());
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < count; ++j) {
        sum.moments(i, j) += scales[k] * along(i / per_section, j / per_section) *
                             section(i % per_section, j % per_section);
      }
    }
  }
  return sum;
}

}  // namespace fluxloop::signature
