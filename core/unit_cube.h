#pragma once

#include <cstdint>
#include <vector>

namespace fluxloop {

inline constexpr std::size_t max_cube_dimension = 100;

/// Spreads `count` points over the unit cube, as [coordinate][point]. A dataset keeps the seed and
/// draws them again, so they are the same with every standard library.
using UnitCubeSampler = std::vector<std::vector<double>> (*)(std::size_t count,
                                                             std::size_t dimension,
                                                             std::uint64_t seed);

/// A Sobol sequence under a random digital shift. A longer one starts with the same points.
[[nodiscard]] std::vector<std::vector<double>> sobol_points(std::size_t count,
                                                            std::size_t dimension,
                                                            std::uint64_t seed);

/// Each coordinate has one point in each of `count` equal parts.
[[nodiscard]] std::vector<std::vector<double>> latin_hypercube(std::size_t count,
                                                               std::size_t dimension,
                                                               std::uint64_t seed);

}  // namespace fluxloop
