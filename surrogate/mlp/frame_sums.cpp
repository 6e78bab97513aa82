#include "surrogate/mlp/frame_sums.h"

#include <algorithm>
#include <cstring>

#include "core/vector_clones.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t run = 8;  ///< The frames in a vector.

using Floats [[gnu::vector_size(run * sizeof(float))]] = float;
using Doubles [[gnu::vector_size(run * sizeof(double))]] = double;

struct Terms {
  const float* outputs;
  std::array<float, 3> factors;
  const float* signals;
  std::size_t count;
  std::size_t stride;
};

/// In each half, two lanes of `a` and then two of `b`, which is one cheap instruction.
template <int A0, int A1, int B0, int B1>
[[gnu::always_inline]] inline void pick(const Floats& a, const Floats& b, Floats& out) {
#ifdef __clang__
  out = __builtin_shufflevector(a, b, A0, A1, B0 + 8, B1 + 8, A0 + 4, A1 + 4, B0 + 12, B1 + 12);
#else
  using Indices [[gnu::vector_size(sizeof(Floats))]] = int;
  out = __builtin_shuffle(a, b, Indices{A0, A1, B0 + 8, B1 + 8, A0 + 4, A1 + 4, B0 + 12, B1 + 12});
#endif
}

/// Writes [frame][component].
[[gnu::always_inline]] inline void interleave(const Floats& x, const Floats& y, const Floats& z,
                                              double* out) {
  Floats xy;
  Floats yz;
  Floats zx;
  pick<0, 2, 0, 2>(x, y, xy);
  pick<1, 3, 1, 3>(y, z, yz);
  pick<0, 2, 1, 3>(z, x, zx);
  // Their lower halves hold the first four frames, and their upper halves the rest.
  Floats parts[3];
  pick<0, 2, 0, 2>(xy, zx, parts[0]);
  pick<0, 2, 1, 3>(yz, xy, parts[1]);
  pick<1, 3, 1, 3>(zx, yz, parts[2]);
#pragma GCC unroll 3
  for (std::size_t i = 0; i < 3; ++i) {
    const Doubles wide = __builtin_convertvector(parts[i], Doubles);
    using Half [[gnu::vector_size(sizeof(Floats))]] = double;
    const Half low{wide[0], wide[1], wide[2], wide[3]};
    const Half high{wide[4], wide[5], wide[6], wide[7]};
    std::memcpy(out + 4 * i, &low, sizeof low);
    std::memcpy(out + 4 * i + 12, &high, sizeof high);
  }
}

/// Some runs at once, which stay in the registers. The last ends at `end`, so it may overlap the
/// one before it.
template <std::size_t Runs>
[[gnu::always_inline]] inline void sum_runs(const Terms& terms, std::size_t first, std::size_t end,
                                            double* out) {
  const auto start = [&](std::size_t i) { return i + 1 < Runs ? first + i * run : end - run; };
  Floats sums[Runs][3] = {};
  for (std::size_t k = 0; k < terms.count; ++k) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Runs; ++i) {
      Floats signal;
      std::memcpy(&signal, terms.signals + k * terms.stride + start(i), sizeof signal);
#pragma GCC unroll 3
      for (std::size_t c = 0; c < 3; ++c) sums[i][c] += terms.outputs[c * terms.count + k] * signal;
    }
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Runs; ++i) {
    interleave(terms.factors[0] * sums[i][0], terms.factors[1] * sums[i][1],
               terms.factors[2] * sums[i][2], out + 3 * start(i));
  }
}

FLUXLOOP_VECTOR_CLONES void sum_frames(const Terms& terms, std::size_t frames,
                                       double* __restrict out) {
  if (frames < run) {
    std::array<double, 3 * run> whole;
    sum_runs<1>(terms, 0, run, whole.data());
    std::copy_n(whole.begin(), 3 * frames, out);
    return;
  }
  std::size_t first = 0;
  for (; first + 3 * run < frames; first += 4 * run)
    sum_runs<4>(terms, first, std::min(first + 4 * run, frames), out);
  if (first + 2 * run < frames) return sum_runs<3>(terms, first, frames, out);
  for (; first < frames; first += run)
    sum_runs<1>(terms, first, std::min(first + run, frames), out);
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
  sum_frames({outputs, single, &signals_[site.first_frame], count_, stride_}, site.frames, out);
}

}  // namespace fluxloop::mlp
