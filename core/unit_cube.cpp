#include "core/unit_cube.h"

#include <boost/random/sobol.hpp>
#include <cmath>
#include <utility>

#include "core/random.h"

namespace fluxloop {
namespace {

// The standard fixes the bits of its engines, but neither its distributions nor its shuffle.
double fraction(std::uint64_t bits) {
  return std::ldexp(static_cast<double>(bits >> 11U), -53);
}

}  // namespace

std::vector<std::vector<double>> sobol_points(std::size_t count, std::size_t dimension,
                                              std::uint64_t seed) {
  std::vector<std::uint64_t> shifts;
  for (std::size_t axis = 0; axis < dimension; ++axis)
    shifts.push_back(Random(seed, axis).engine()());
  boost::random::sobol sequence(dimension);
  std::vector<std::vector<double>> points(dimension);
  for (std::size_t i = 0; i < count; ++i) {
    // Boost skips the origin, without which the first 2^k points are not balanced.
    for (std::size_t axis = 0; axis < dimension; ++axis)
      points[axis].push_back(fraction((i == 0 ? 0 : sequence()) ^ shifts[axis]));
  }
  return points;
}

std::vector<std::vector<double>> latin_hypercube(std::size_t count, std::size_t dimension,
                                                 std::uint64_t seed) {
  std::vector<std::vector<double>> points(dimension);
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    Random random(seed, axis);
    std::vector<double>& shares = points[axis];
    for (std::size_t i = 0; i < count; ++i) {
      shares.push_back((static_cast<double>(i) + fraction(random.engine()())) /
                       static_cast<double>(count));
      std::swap(shares[i], shares[random.engine()() % (i + 1)]);
    }
  }
  return points;
}

}  // namespace fluxloop
