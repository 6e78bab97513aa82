#include "surrogate/mlp/activation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/vector_clones.h"

namespace fluxloop::mlp {
namespace {

/// factor * tanh(|z| / Width) / Width, from a minimax rational function within 2e-7 of tanh. Unlike
/// the C library's, it is inlined into the loops and vectorised with them. The multipliers limit
/// its speed, so the width is folded into the coefficients and both polynomials are monic.
template <int Width>
[[gnu::always_inline]] inline float scaled_tanh(float z, float factor) {
  constexpr double w = Width * Width;
  constexpr double p = 1.14750265e-5 / (w * w * w);
  constexpr double q = 2.47320436e-7 / (w * w * w * w);
  constexpr std::array<float, 3> a{static_cast<float>(1 / p),
                                   static_cast<float>(0.129303475 / w / p),
                                   static_cast<float>(2.95579984e-3 / (w * w) / p)};
  constexpr std::array<float, 4> b{static_cast<float>(1 / q),
                                   static_cast<float>(0.462636017 / w / q),
                                   static_cast<float>(0.0238357534 / (w * w) / q),
                                   static_cast<float>(2.39313802e-4 / (w * w * w) / q)};
  // Positive floats are ordered as their bits are, and the least of two integers is one
  // instruction.
  const auto x = std::bit_cast<float>(std::min(std::bit_cast<std::int32_t>(std::abs(z)),
                                               std::bit_cast<std::int32_t>(8.0F * Width)));
  const float s = x * x;
  const float above = a[0] + s * (a[1] + s * (a[2] + s));
  const float below = b[0] + s * (b[1] + s * (b[2] + s * (b[3] + s)));
  return static_cast<float>(p / q / w) * factor * x * above / below;
}

/// The activation, and its first three derivatives.
struct Curve {
  float value;
  float first;
  float second;
  float third;
};

template <Activation Kind>
[[gnu::always_inline]] inline Curve curve_at(float z) {
  if constexpr (Kind == Activation::tanh) {
    const float t = std::copysign(scaled_tanh<1>(z, 1), z);
    const float first = 1 - t * t;
    return {t, first, -2 * t * first, first * (6 * t * t - 2)};
  } else if constexpr (Kind == Activation::silu) {
    const float t = std::copysign(scaled_tanh<2>(z, 2), z);
    const float gate = 0.5F + 0.5F * t;
    const float slope = 0.25F * (1 - t * t);
    return {z * gate, gate + z * slope, slope * (2 - z * t),
            slope * (z * (1.5F * t * t - 0.5F) - 3 * t)};
  } else {
    return {std::max(z, 0.0F), z > 0 ? 1.0F : 0.0F, 0, 0};
  }
}

template <Activation Kind>
[[gnu::always_inline]] inline float value_at(float z) {
  if constexpr (Kind == Activation::silu) return 0.5F * z + scaled_tanh<2>(z, std::abs(z));
  return curve_at<Kind>(z).value;
}

template <typename Function>
[[gnu::always_inline]] inline void map_rows(std::size_t rows, const float* biases, Matrix& sums,
                                            Function function) {
  const std::size_t width = sums.padded();
  for (std::size_t row = 0; row < rows; ++row) {
    float* own = sums.row(row);
#pragma omp simd simdlen(16)
    for (std::size_t i = 0; i < width; ++i) own[i] = function(own[i] + biases[i]);
  }
}

template <Activation Kind>
[[gnu::always_inline]] inline void forward(Streams streams, std::size_t points, const float* biases,
                                           LayerState& layer) {
  const std::size_t width = layer.sums.padded();
  const std::size_t stride = layer.sums.stride();
  for (std::size_t point = 0; point < points; ++point) {
    float* sums = layer.sums.row(point * streams.count());
    float* values = layer.values.row(point * streams.count());
    if (!streams.laplacian) {
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) {
        const Curve f = curve_at<Kind>(sums[i] + biases[i]);
        values[i] = f.value;
        sums[i] = f.first;
      }
      for (std::size_t row = stride; row <= streams.gradients * stride; row += stride) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) values[row + i] = sums[i] * sums[row + i];
      }
      continue;
    }
    const std::size_t last = (streams.gradients + 1) * stride;
    float* curvatures = layer.curvatures.row(2 * point);
#pragma omp simd
    for (std::size_t i = 0; i < width; ++i) {
      const Curve f = curve_at<Kind>(sums[i] + biases[i]);
      values[i] = f.value;
      values[last + i] = f.first * sums[last + i];
      sums[i] = f.first;
      curvatures[i] = f.second;
      curvatures[stride + i] = f.third;
    }
    for (std::size_t row = stride; row < last; row += stride) {
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) {
        values[row + i] = sums[i] * sums[row + i];
        values[last + i] += curvatures[i] * sums[row + i] * sums[row + i];
      }
    }
  }
}

}  // namespace

FLUXLOOP_VECTOR_CLONES void activate(Activation activation, Streams streams, std::size_t points,
                                     const float* biases, LayerState& layer) {
  if (activation == Activation::silu) forward<Activation::silu>(streams, points, biases, layer);
  if (activation == Activation::tanh) forward<Activation::tanh>(streams, points, biases, layer);
  if (activation == Activation::relu) forward<Activation::relu>(streams, points, biases, layer);
}

FLUXLOOP_VECTOR_CLONES void activate_values(std::optional<Activation> activation, std::size_t rows,
                                            const float* biases, Matrix& sums) {
  using enum Activation;
  if (activation == silu) map_rows(rows, biases, sums, [](float z) { return value_at<silu>(z); });
  if (activation == tanh) map_rows(rows, biases, sums, [](float z) { return value_at<tanh>(z); });
  if (activation == relu) map_rows(rows, biases, sums, [](float z) { return value_at<relu>(z); });
  if (!activation) map_rows(rows, biases, sums, [](float z) { return z; });
}

FLUXLOOP_VECTOR_CLONES void differentiate_activation(Streams streams, std::size_t points,
                                                     const LayerState& layer, Matrix& adjoints,
                                                     float* bias_gradient) {
  const std::size_t width = layer.sums.padded();
  const std::size_t stride = layer.sums.stride();
  const std::size_t last = (streams.gradients + 1) * stride;
  for (std::size_t point = 0; point < points; ++point) {
    const float* sums = layer.sums.row(point * streams.count());
    float* own = adjoints.row(point * streams.count());
#pragma omp simd
    for (std::size_t i = 0; i < width; ++i) own[i] *= sums[i];
    if (streams.laplacian) {
      const float* second = layer.curvatures.row(2 * point);
      const float* third = second + stride;
      for (std::size_t row = stride; row < last; row += stride) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
          const float pull = own[last + i] * sums[row + i];
          own[i] += sums[row + i] * (second[i] * own[row + i] + third[i] * pull);
          own[row + i] = sums[i] * own[row + i] + 2 * second[i] * pull;
        }
      }
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) {
        own[i] += second[i] * own[last + i] * sums[last + i];
        own[last + i] *= sums[i];
      }
    }
#pragma omp simd
    for (std::size_t i = 0; i < width; ++i) bias_gradient[i] += own[i];
  }
}

}  // namespace fluxloop::mlp
