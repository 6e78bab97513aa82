#pragma once

#include <cstddef>

namespace fluxloop::mlp {

/// Replaces each value z with SiLU(z) = z / (1 + exp(-z)), and writes the slopes there.
void silu(float* values, float* slopes, std::size_t count);

/// values *= factors
void scale_by(float* values, const float* factors, std::size_t count);

}  // namespace fluxloop::mlp
