#pragma once

#include <cstddef>
#include <optional>

#include "core/product.h"
#include "surrogate/mlp/settings.h"

namespace fluxloop::mlp {

using Matrix = PaddedMatrix<float>;

/// What is carried through a network for each point, in consecutive rows: the value, its
/// derivatives along some axes, and the sum of its second derivatives along those.
struct Streams {
  std::size_t gradients = 0;
  bool laplacian = false;

  [[nodiscard]] std::size_t count() const { return 1 + gradients + (laplacian ? 1 : 0); }
};

/// One hidden layer at the points of a tile.
struct LayerState {
  /// Before the activation f and without the biases. `activate` leaves f' in each value's row.
  Matrix sums;
  Matrix values;
  Matrix curvatures;  ///< f'' and f''' for each point, if a Laplacian is carried.
};

/// Applies the activation to each value, and the chain rule to its derivatives.
void activate(Activation activation, Streams streams, std::size_t points, const float* biases,
              LayerState& layer);

/// Adds the biases and applies the activation, if there is one, in place and without derivatives.
void activate_values(std::optional<Activation> activation, std::size_t rows, const float* biases,
                     Matrix& sums);

/// Turns the loss's derivatives by the layer's values into those by its sums, and adds those by
/// its biases to `bias_gradient`.
void differentiate_activation(Streams streams, std::size_t points, const LayerState& layer,
                              Matrix& adjoints, float* bias_gradient);

}  // namespace fluxloop::mlp
