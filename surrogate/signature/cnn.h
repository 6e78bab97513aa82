#pragma once

#include "core/signature_fit.h"
#include "surrogate/signature/matrix.h"

namespace fluxloop::signature {

/// A network whose input at a point is the 3 x 3 field matrix of each of n dipoles, as an image
/// with n channels. One convolution with "same" padding, tanh and a dense layer give B; there is no
/// pooling and no bias.
struct Cnn final : SignatureFit {
  Cnn() = default;
  explicit Cnn(const hdf5::Object& group);

  [[nodiscard]] std::vector<double> predict(std::span<const Point> points) const override;
  void save(const hdf5::Object& group) const override;

  /// The scaled inputs under the kernel, as [point][pixel] by [kernel's row][kernel's
  /// column][dipole].
  [[nodiscard]] Matrix patches(std::span<const Point> points) const;

  std::vector<Point> dipoles;
  std::size_t side = 3;  ///< Of the kernel.
  double input_scale = 1;
  double output_scale = 1;  ///< In T.
  Matrix kernels;           ///< A patch by [filter].
  Matrix dense;             ///< [pixel][filter] by [component].
};

}  // namespace fluxloop::signature
