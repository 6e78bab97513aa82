#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

// Unlike the C library's functions, these are inlined into loops and vectorised with them. They are
// within a few roundings of single precision.
namespace fluxloop {

/// exp(-x) for x >= 0. It stays at exp(-20) beyond that, clear of slow subnormal products.
[[nodiscard, gnu::always_inline]] inline float decay_over(float x) {
  // Adding this rounds to a whole number, which is left in the lowest bits.
  constexpr float rounder = 0x1.8p23F;
  constexpr float ln2_high = 0.693359375F;
  constexpr float ln2_low = -2.12194440e-4F;
  const float bounded = x < 20 ? x : 20;
  const float rounded = rounder - bounded * std::numbers::log2e_v<float>;
  const float octaves = rounded - rounder;
  const float r = -bounded - octaves * ln2_high - octaves * ln2_low;
  const float tail =
      0.49999994F + r * (0.16666521F + r * (0.04166839F + r * (8.36871e-3F + r * 1.3814613e-3F)));
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(1 + r * (1 + r * tail)) +
                              (std::bit_cast<std::uint32_t>(rounded) << 23U));
}

/// The inverse hyperbolic sine. Near zero its error is absolute, not relative.
[[nodiscard, gnu::always_inline]] inline float inline_asinh(float x) {
  const auto bits = std::bit_cast<std::int32_t>(std::abs(x) + std::sqrt(x * x + 1));
  // The logarithm's series is in a factor between sqrt(1/2) and sqrt(2).
  const std::int32_t octaves =
      (bits - std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const auto factor = std::bit_cast<float>(bits - (octaves << 23));
  const float u = (factor - 1) / (factor + 1);
  const float s = u * u;
  const float series = u * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7 + s * (2.0F / 9)))));
  return std::copysign(static_cast<float>(octaves) * std::numbers::ln2_v<float> + series, x);
}

}  // namespace fluxloop
