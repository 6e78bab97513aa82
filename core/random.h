#pragma once

#include <cstdint>
#include <random>

#include "core/space.h"

namespace fluxloop {

/// Seeded random numbers. Streams of one seed are independent, so work can be split at will.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : engine_(make_engine(seed, stream)) {}

  [[nodiscard]] double uniform() { return std::uniform_real_distribution<double>()(engine_); }
  [[nodiscard]] double normal() { return std::normal_distribution<double>()(engine_); }
  [[nodiscard]] std::size_t below(std::size_t count) {
    return std::uniform_int_distribution<std::size_t>(0, count - 1)(engine_);
  }
  [[nodiscard]] Point in(const Box& box) { return box.at({uniform(), uniform(), uniform()}); }
  [[nodiscard]] std::mt19937_64& engine() { return engine_; }

 private:
  static std::mt19937_64 make_engine(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq sequence{seed, seed >> 32U, stream, stream >> 32U};
    return std::mt19937_64(sequence);
  }

  std::mt19937_64 engine_;
};

}  // namespace fluxloop
