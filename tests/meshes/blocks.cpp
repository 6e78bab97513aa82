#include <gtest/gtest.h>

#include <algorithm>

#include "core/error.h"
#include "core/inline_math.h"
#include "meshes/graded_grid.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

TEST(Rail, HasItsRegionsWhereItsDefinitionPutsThem) {
  const Study study = test::example("rail");
  const Geometry& geometry = study.base().problem->geometry();
  EXPECT_EQ(geometry.region_at({0.149, -0.0149, -0.0089}), 1);
  EXPECT_EQ(geometry.region_at({0.078, 0, 0}), 2);
  EXPECT_EQ(geometry.region_at({0.061, -0.007, 0}), 2);
  EXPECT_EQ(geometry.region_at({0.061, 0.005, 0}), 0);
  EXPECT_EQ(geometry.region_at({0.040, 0.009, 0}), 1);
  EXPECT_FALSE(why_unusable(geometry, {20, -20, 20}));
  EXPECT_TRUE(why_unusable(geometry, {-0.001, 0, 0}));
}

TEST(Rail, ALengthThatHasLostItsUnitIsRefusedAndOneOfAnySizeWithItIsNot) {
  for (const std::string length : {"mesh.rail_length=150", "mesh.rail_height=18"}) {
    EXPECT_NE(test::input_error([&] { std::ignore = test::example("rail", {length}); }), "");
    EXPECT_EQ(test::input_error([&] { std::ignore = test::example("rail", {length + " m"}); }), "");
  }
}

TEST(Rail, ItsWallsBoundItsDomain) {
  const Study study =
      test::example("rail", {"mesh.air_length=0.25", "mesh.air_width=0.2", "mesh.air_height=0.4"});
  EXPECT_EQ(study.base().problem->geometry().domain(), (Box{{0, -0.1, -0.2}, {0.25, 0.1, 0.2}}));
}

TEST(Rail, TheSamplingBoxCoversTheReferencePoints) {
  const Box box = test::example("rail").survey().box;
  const Study study =
      test::example("rail", {"probes=" + test::source("tests/data/rail/points.csv").string()});
  for (const Point& point : study.base().probes->points) EXPECT_TRUE(box.contains(point));
}

TEST(InlineMath, AgreesWithTheLibraryToSinglePrecision) {
  Random random(1, 0);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto x = static_cast<float>(std::pow(10, 9 * random.uniform() - 5));
    ASSERT_NEAR(decay_over(x) / std::exp(-std::min<double>(x, 20)), 1, 3e-7) << x;
    ASSERT_NEAR(inline_asinh(-x), -std::asinh(double{x}), 2e-7 * (1 + std::asinh(x))) << x;
  }
  EXPECT_EQ(decay_over(0), 1);
}

/// The blocks, run on through the planes at which the meshed part starts.
std::vector<Box> whole_blocks(const BlockLayout& layout) {
  std::vector<Box> boxes;
  for (auto [box, region] : layout.blocks) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (box.low[axis] == layout.air.low[axis]) box.low[axis] = -10;
    }
    if (layout.planar) box.high[2] = 10;
    boxes.push_back(box);
  }
  return boxes;
}

/// What stored models were trained on.
std::vector<double> plain_features(const BlockGeometry& geometry, const Point& point,
                                   double length) {
  std::vector<double> features;
  const auto add = [&](double distance) {
    features.push_back(std::tanh(distance / length));
    features.push_back(std::exp(-std::abs(distance / length)));
  };
  const Box reach = geometry.surroundings().clipped(geometry.layout().air);
  for (std::size_t axis = 0; axis < geometry.dimension(); ++axis) {
    features.push_back(std::asinh(3 * (point - reach.centre())[axis] / reach.size(axis)));
    for (const double face : geometry.faces(axis)) add(point[axis] - face);
  }
  for (const Box& box : whole_blocks(geometry.layout())) {
    const double depth =
        std::min(std::ranges::min(point - box.low), std::ranges::min(box.high - point));
    add(depth > 0 ? -depth : box.distance(point));
  }
  return features;
}

double plain_edge_distance(const BlockLayout& layout, const Point& point) {
  double least = INFINITY;
  for (const Box& box : whole_blocks(layout)) {
    for (std::size_t index = 0; index < 12; ++index) {
      Box edge = box;
      for (const std::size_t step : {1, 2}) {
        const std::size_t axis = (index / 4 + step) % 3;
        edge.low[axis] = edge.high[axis] = ((index & step) != 0 ? box.low : box.high)[axis];
      }
      least = std::min(least, edge.distance(point));
    }
  }
  return least;
}

TEST(Blocks, ATileOfAnySizeHasTheFeaturesAndEdgeDistancesOfThePlainFormulas) {
  Random random(1, 0);
  for (std::size_t count = 1; count <= FoldedTile::capacity; ++count) {
    const Study study = test::example(
        count % 3 == 0 ? "rail_section" : "rail",
        {"sweep=null", fmt::format("mesh.rail_width={} mm", 3 + 10 * random.uniform())});
    const auto& geometry = dynamic_cast<const BlockGeometry&>(study.base().problem->geometry());
    const double length = 1e-4 * std::pow(100, random.uniform());
    std::vector<Point> points(count);
    for (Point& point : points) point = geometry.draw_near_material(random, 0.003);
    const FoldedTile tile(geometry.mirrors(), count, [&](std::size_t i) { return points[i]; });
    std::vector<float> features(geometry.feature_count() * count);
    std::vector<double> distances(count);
    geometry.write_features(tile, length, features.data());
    geometry.write_edge_distances(tile, distances.data());
    for (std::size_t i = 0; i < count; ++i) {
      const Point folded = fold(points[i], geometry.mirrors()).point;
      const std::vector<double> expected = plain_features(geometry, folded, length);
      ASSERT_EQ(expected.size(), geometry.feature_count());
      for (std::size_t k = 0; k < expected.size(); ++k)
        ASSERT_NEAR(features[k * count + i], expected[k], 5e-7) << count << ", " << k;
      ASSERT_NEAR(distances[i], plain_edge_distance(geometry.layout(), folded), 1e-14);
      ASSERT_NEAR(distances[i], geometry.edge_distance(points[i]), 1e-14);
    }
  }
}

TEST(GradedGrid, HoldsEveryFaceAndResolvesTheSkinThereForRandomDevices) {
  Random random(1, 0);
  for (int trial = 0; trial < 100; ++trial) {
    const auto set = [&](const char* key, double low, double high) {
      return fmt::format("mesh.{}={} mm", key, std::lerp(low, high, random.uniform()));
    };
    const Study study =
        test::example("rail", {set("rail_width", 1, 30), set("rail_spacing", 7, 60),
                               set("rail_height", 2, 80), set("armature_position", 13, 143)});
    const auto& geometry = dynamic_cast<const BlockGeometry&>(study.base().problem->geometry());
    const double skin_depth = 1e-4 * std::pow(100, random.uniform());
    const GridLines grid = graded_grid(geometry, skin_depth, 1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::vector<double>& lines = grid[axis];
      EXPECT_EQ(std::ranges::adjacent_find(lines, std::greater_equal<>()), lines.end());
      for (const double face : geometry.faces(axis)) {
        const auto line = std::ranges::find(lines, face);
        ASSERT_NE(line, lines.end());
        if (face > geometry.layout().circuit.high[axis]) continue;
        EXPECT_LT(std::max(line[1] - face, face - line[-1]), 3 * skin_depth);
      }
    }
  }
}

}  // namespace
}  // namespace fluxloop
