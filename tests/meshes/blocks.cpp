#include <gtest/gtest.h>

#include <algorithm>

#include "core/error.h"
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
  EXPECT_EQ(geometry.domain(), (Box{{0, -0.1, -0.1}, {0.25, 0.1, 0.1}}));
}

TEST(Rail, TheSamplingBoxCoversTheReferencePoints) {
  const Box box = test::example("rail").survey().box;
  const Study study =
      test::example("rail", {"probes=" + test::source("tests/data/rail/points.csv").string()});
  for (const Point& point : study.base().probes->points) EXPECT_TRUE(box.contains(point));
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
