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
  const PackedNetwork* network_;
  Streams streams_;
  ForwardPass pass_;
  std::vector<float> stacked_;
  std::vector<float> fields_;
};

}  // namespace fluxloop::mlp
