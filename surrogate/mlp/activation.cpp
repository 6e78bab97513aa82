#include "surrogate/mlp/activation.h"

#include <algorithm>

#include "core/vector_clones.h"

namespace fluxloop::mlp {
namespace {

/// A minimax rational function, within 2e-7 of tanh. Unlike the C library's, it is inlined into
/// the loops and vectorised with them.
[[gnu::always_inline]] inline float fast_tanh(float argument) {
  const float x = std::min(std::max(argument, -8.0F), 8.0F);
  const float s = x * x;
  const float above = 1 + s * (0.129303475F + s * (2.95579984e-3F + s * 1.14750265e-5F));
  const float below =
      1 + s * (0.462636017F + s * (0.0238357534F + s * (2.39313802e-4F + s * 2.47320436e-7F)));
  return x * above / below;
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
    const float t = fast_tanh(z);
    const float first = 1 - t * t;
    return {t, first, -2 * t * first, first * (6 * t * t - 2)};
  } else if constexpr (Kind == Activation::silu) {
    const float t = fast_tanh(0.5F * z);
    const float gate = 0.5F + 0.5F * t;
    const float slope = 0.25F * (1 - t * t);
    return {z * gate, gate + z * slope, slope * (2 - z * t),
            slope * (z * (1.5F * t * t - 0.5F) - 3 * t)};
  } else {
    return {std::max(z, 0.0F), z > 0 ? 1.0F : 0.0F, 0, 0};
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
