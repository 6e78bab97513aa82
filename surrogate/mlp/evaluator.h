#pragma once

#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/forward_pass.h"

namespace fluxloop::mlp {

/// Gives the coefficients of all three components of an encoding's field, which for a network of
/// the potential means taking its curl.
class Evaluator {
 public:
  /// With room for this many points. The network must outlive this.
  Evaluator(const Encoding& encoding, const PackedNetwork& network, std::size_t points);

  /// [point][component][signal], which last until the next call.
  MatrixView<const float> run(MatrixView<const float> inputs);

 private:
  MatrixView<const float> run_values(MatrixView<const float> inputs);
  MatrixView<const float> run_curl(MatrixView<const float> inputs);
  /// Values alone need not be kept, so layers of one width take turns in two matrices, which stay
  /// in the first cache.
  Matrix& room_for(std::size_t columns, const float* in_use);

  const PackedNetwork* network_;
  std::size_t points_;
  std::vector<Matrix> sums_;
  std::optional<ForwardPass> pass_;  ///< Only for a potential, as are the rest.
  std::vector<float> stacked_;
  std::vector<float> fields_;
};

}  // namespace fluxloop::mlp
