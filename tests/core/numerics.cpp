#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/geometry.h"
#include "core/grid_space.h"
#include "core/krylov.h"

namespace fluxloop {
namespace {

/// Uncoupled modes with K = 1, S = tau and g = 1.
DiffusionSystem diagonal_system(const std::vector<double>& taus) {
  return {std::vector<double>(taus.size(), 1), [taus](std::span<const double> load) {
            DiffusionSystem::Response response{
                {load.begin(), load.end()}, {}, {load.begin(), load.end()}};
            for (std::size_t i = 0; i < taus.size(); ++i)
              response.inertia.push_back(taus[i] * load[i]);
            return response;
          }};
}

Forcing under(const Waveform& input, std::span<const double> times) {
  return
      [=](std::span<const double> time_constants) { return relax(input, time_constants, times); };
}

TEST(Krylov, MeetsItsToleranceOnTheStepResponseOfRandomSpectra) {
  Random random(1, 0);
  const std::array times{0.05, 0.3, 2.0};
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<double> taus(1 + random.below(300));
    for (double& tau : taus) tau = std::pow(10, -4 * random.uniform());
    KrylovProjection projection(diagonal_system(taus));
    const Trajectory path = projection.solve(under({{0, 2}, {1, 1}}, times), 1, 1e-6);
    for (std::size_t frame = 0; frame < times.size(); ++frame) {
      double error = 0;
      for (std::size_t i = 0; i < taus.size(); ++i) {
        double value = 0;
        for (std::size_t k = 0; k < path.size; ++k)
          value += path.states[frame * path.size + k] * projection.fields(k)[i];
        error += std::pow(value + std::expm1(-times[frame] / taus[i]), 2);
      }
      EXPECT_LT(std::sqrt(error / static_cast<double>(taus.size())), 1e-6) << taus.size();
    }
  }
}

TEST(Krylov, AnAnswerDoesNotDependOnEarlierQuestions) {
  std::vector<double> taus;
  for (int i = 1; i < 200; ++i) taus.push_back(1.0 / (i * i));
  const Waveform ramp{{0, 1}, {0, 1}};
  const std::array times{0.5, 1.0};
  KrylovProjection used(diagonal_system(taus));
  std::ignore = used.solve(under(ramp, times), 100, 1e-8);
  EXPECT_EQ(used.solve(under(ramp, times), 1, 1e-3).states,
            KrylovProjection(diagonal_system(taus)).solve(under(ramp, times), 1, 1e-3).states);
}

TEST(GridSpace, ReproducesAPolynomialOfItsDegreeWithItsGradient) {
  const GridSpace space({{{0, 1, 3}, {-1, 0.5}, {0, 0.1, 0.4, 2}}}, {0, 0.4, 1});
  const auto exact = [](const Point& p) {
    return std::array{p[0] * p[0] * p[1] + p[2] * p[2], 2 * p[0] * p[1], p[0] * p[0], 2 * p[2]};
  };
  const std::array support{0.0, 0.4, 1.0};
  Random random(2, 0);
  std::vector<std::size_t> cells;
  std::vector<double> shapes(108);
  for (int trial = 0; trial < 200; ++trial) {
    const Point point = random.in({{0, -1, 0}, {3, 0.5, 2}});
    space.find_cells(point, cells);
    ASSERT_EQ(cells.size(), 1);
    space.shape_functions(cells[0], point, shapes);
    std::array<double, 4> sums{};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      const Point node =
          space.cell_box(cells[0]).at({support[i % 3], support[i / 3 % 3], support[i / 9 % 3]});
      sums[i / 27] += shapes[i] * exact(node)[0];
    }
    for (std::size_t i = 0; i < 4; ++i) EXPECT_NEAR(sums[i], exact(point)[i], 1e-11);
  }
  space.find_cells({1, 0, 0.4}, cells);
  EXPECT_EQ(cells.size(), 4);
}

// Two opposite line currents along x, at y = 1 and y = -1, have both kinds of mirror.
TEST(Mirrors, FoldTheFieldOfATwoWireLine) {
  const auto field = [](const Point& p) {
    Vector3 sum{};
    for (const double wire : {1, -1}) {
      const double square = std::pow(p[1] - wire, 2) + p[2] * p[2];
      sum = {0, sum[1] - wire * p[2] / square, sum[2] + wire * (p[1] - wire) / square};
    }
    return sum;
  };
  Random random(3, 0);
  for (int trial = 0; trial < 100; ++trial) {
    Point point = random.in({{-3, -3, -3}, {3, 3, 3}});
    if (trial % 4 == 0) point[1 + trial / 4 % 2] = 0;
    const Folded folded = fold(point, {Mirror::none, Mirror::flux_parallel, Mirror::flux_normal});
    for (std::size_t i = 0; i < 3; ++i)
      EXPECT_NEAR(folded.flux_signs[i] * field(folded.point)[i], field(point)[i], 1e-12);
  }
}

}  // namespace
}  // namespace fluxloop
