#include "surrogate/mlp/activation.h"

#include <algorithm>
#include <cmath>

#include "core/vector_clones.h"

namespace fluxloop::mlp {

FLUXLOOP_VECTOR_CLONES void silu(float* __restrict values, float* __restrict slopes,
                                 std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const float z = values[i];
    const float gate = 1 / (1 + std::exp(std::min(std::max(-z, -30.0F), 30.0F)));
    values[i] = z * gate;
    slopes[i] = gate * (1 + z * (1 - gate));
  }
}

FLUXLOOP_VECTOR_CLONES void scale_by(float* __restrict values, const float* __restrict factors,
                                     std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] *= factors[i];
}

}  // namespace fluxloop::mlp
