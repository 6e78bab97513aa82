#include "core/result_error.h"

#include <gtest/gtest.h>

#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using Formula = std::function<Vector3(const Point&)>;

ResultScale::Field field_of(const Formula& formula) {
  return [formula](std::span<const Site> sites) {
    std::vector<double> flux;
    for (const Site& site : sites) {
      for (std::size_t frame = 0; frame < site.frames; ++frame)
        std::ranges::copy(formula(site.point), std::back_inserter(flux));
    }
    return flux;
  };
}

/// With the same error, in T, in each frame of each point.
double judge(const ResultScale& scale, const Formula& formula, const std::vector<Point>& points,
             double error, std::size_t frames = 1) {
  const std::vector<Site> sites = sites_at(points, 0, frames);
  return scale.worst_error(sites, field_of(formula)(sites),
                           std::vector(sites.size(), static_cast<double>(frames) * error * error));
}

TEST(ResultError, EachProbeCountsAgainstItsOwnSizeButACloudIsOneResult) {
  const Formula decaying = [](const Point& point) { return Vector3{0, 0, std::exp(-point[0])}; };
  const ResultScale scale(1, field_of(decaying));
  Random random(1, 0);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<Point> points(1 + random.below(100));
    for (Point& point : points) point[0] = 10 * random.uniform();
    const double weakest = std::exp(-std::ranges::max(points)[0]);
    EXPECT_NEAR(judge(scale, decaying, points, 1e-3, 1 + random.below(5)) * weakest, 1e-3, 1e-12);
  }
  std::vector<Point> cloud(101);
  cloud[0][0] = 50;
  EXPECT_NEAR(judge(scale, decaying, cloud, 1e-3), 1e-3 * std::sqrt(1.01), 1e-12);
}

TEST(ResultError, AProbeAtANullCountsAgainstTheFieldAroundIt) {
  const Formula quadrupole = [](const Point& point) { return Vector3{point[1], point[0], 0}; };
  const ResultScale scale(2, field_of(quadrupole));
  EXPECT_NEAR(judge(scale, quadrupole, {{0, 0, 0}}, 1e-3), 1e-3, 1e-12);
  EXPECT_NEAR(judge(scale, quadrupole, {{0.25, 0, 0}}, 0.01), 0.04, 1e-12);
}

TEST(ResultError, AShieldedProbeIsAtNoNull) {
  const Formula shielded = [](const Point& point) {
    return Vector3{0, 0, norm(point) < 0.1 ? 1e-3 : 1};
  };
  EXPECT_NEAR(judge(ResultScale(2, field_of(shielded)), shielded, {{0, 0, 0}}, 1e-4), 0.1, 1e-12);
}

TEST(ResultError, ForSteelBothTheFieldAndTheSignatureCount) {
  const Study study = test::example("hull", {"excitation.applied_field=[1, 0, 0]", "sweep=null"});
  for (const auto& [signature, size] : {std::pair{-0.999, 0.001}, std::pair{0.01, 0.01}}) {
    const Formula uniform = [value = signature](const Point&) { return Vector3{value, 0, 0}; };
    const ResultScale scale(*study.base().problem, field_of(uniform));
    EXPECT_NEAR(judge(scale, uniform, {{0, 0, 0}}, 1e-4), 1e-4 / size, 1e-9);
  }
}

TEST(ResultError, NoErrorInNoFieldIsNoneAndNoValueIsInfinitelyWrong) {
  for (const double value : {0.0, std::nan("")}) {
    const Formula uniform = [value](const Point&) { return Vector3{value, 0, 0}; };
    EXPECT_EQ(judge(ResultScale(1, field_of(uniform)), uniform, {{0, 0, 0}}, 0),
              value == 0 ? 0 : INFINITY);
  }
}

}  // namespace
}  // namespace fluxloop
