#pragma once

#include <span>

#include "core/matrix_view.h"
#include "surrogate/mlp/error_trees.h"

namespace fluxloop::mlp {

/// Fits trees to squared errors by the likelihood of errors that are normal with the trees'
/// variance. `features` are [point][feature], and there is one point at least.
[[nodiscard]] ErrorTrees boost_trees(MatrixView<const float> features,
                                     std::span<const double> squared_errors);

}  // namespace fluxloop::mlp
