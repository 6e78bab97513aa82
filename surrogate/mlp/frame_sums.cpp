#include "surrogate/mlp/frame_sums.h"

#include <algorithm>

#include "core/vector_clones.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t run = 16;

FLUXLOOP_VECTOR_CLONES void sum_frames(const float* outputs, std::array<float, 3> factors,
                                       const float* signals, std::size_t count, std::size_t stride,
                                       std::size_t frames, double* __restrict out) {
  for (std::size_t first = 0; first < frames; first += run) {
    std::array<float, run> x{};
    std::array<float, run> y{};
    std::array<float, run> z{};
    for (std::size_t k = 0; k < count; ++k) {
      const float* signal = signals + k * stride + first;
#pragma omp simd
      for (std::size_t i = 0; i < run; ++i) {
        x[i] += outputs[k] * signal[i];
        y[i] += outputs[count + k] * signal[i];
        z[i] += outputs[2 * count + k] * signal[i];
      }
    }
    std::array<float, 3 * run> mixed{};
    for (std::size_t i = 0; i < run; ++i) {
      mixed[3 * i] = factors[0] * x[i];
      mixed[3 * i + 1] = factors[1] * y[i];
      mixed[3 * i + 2] = factors[2] * z[i];
    }
    out = std::copy_n(mixed.begin(), 3 * std::min(run, frames - first), out);
  }
}

}  // namespace

FrameSums::FrameSums(std::span<const float> signals, std::size_t count)
    : count_(count), stride_(signals.size() / count + run), signals_(count * stride_) {
  for (std::size_t i = 0; i < signals.size(); ++i)
    signals_[i % count * stride_ + i / count] = signals[i];
}

void FrameSums::write(const float* outputs, const Vector3& factors, const Site& site,
                      double* out) const {
  const std::array single{static_cast<float>(factors[0]), static_cast<float>(factors[1]),
                          static_cast<float>(factors[2])};
  sum_frames(outputs, single, &signals_[site.first_frame], count_, stride_, site.frames, out);
}

}  // namespace fluxloop::mlp
