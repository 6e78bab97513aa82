#include "meshes/partition.h"

#include <gmock/gmock.h>

#include <numeric>

#include "core/random.h"
#include "parallel/packet.h"

namespace fluxloop {
namespace {

std::vector<Point> scatter(Random& random, std::size_t count) {
  std::vector<Point> points(count);
  for (Point& point : points) point = random.in(Box{}.padded(1));
  return points;
}

TEST(Partition, GivesEachCellOnceAndSharesBothKindsEvenly) {
  Random random(1, 0);
  for (int round = 0; round < 100; ++round) {
    const std::vector<Point> places = scatter(random, random.below(300));
    std::vector<bool> heavy;
    for (const Point& place : places) heavy.push_back(place[0] > 0.6);
    const std::size_t count = 1 + random.below(20);
    std::vector<int> uses(places.size());
    std::array<std::vector<std::ptrdiff_t>, 2> sizes;
    for (const auto& cells : partition(places, heavy, count)) {
      for (const std::size_t cell : cells) ++uses[cell];
      sizes[0].push_back(
          std::ranges::count_if(cells, [&](std::size_t cell) { return heavy[cell]; }));
      sizes[1].push_back(std::ssize(cells) - sizes[0].back());
    }
    EXPECT_THAT(uses, testing::Each(1));
    for (const auto& kind : sizes) {
      ASSERT_EQ(kind.size(), count);
      EXPECT_LE(std::ranges::max(kind) - std::ranges::min(kind), 1);
    }
  }
}

TEST(Partition, EightPiecesOfACubeAreItsOctants) {
  Random random(2, 0);
  const std::vector<Point> places = scatter(random, 8000);
  for (const auto& cells : partition(places, std::vector<bool>(places.size()), 8)) {
    const Box box = bounding_box(points_at(cells, places));
    EXPECT_NEAR(box.diagonal(), std::sqrt(3), 0.1);
  }
}

/// The leaf in which each item lies.
std::vector<Box> leaves_of(const BoxTree& tree) {
  std::vector<Box> boxes(tree.order().size());
  for (const BoxTree::Node& node : tree.nodes()) {
    for (std::size_t i = node.begin; node.children == 0 && i < node.end; ++i)
      boxes[tree.order()[i]] = node.box;
  }
  return boxes;
}

TEST(Partition, APrunedTreeKeepsEachItemsLeafEvenThroughAMessage) {
  Random random(3, 0);
  for (int round = 0; round < 50; ++round) {
    const BoxTree whole(scatter(random, 1 + random.below(200)), 1 + random.below(9));
    std::vector<std::size_t> places(whole.order().size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::shuffle(places, random.engine());
    places.resize(random.below(places.size()));
    const std::vector<Box> all = leaves_of(whole);
    const std::vector<Box> kept = leaves_of(unpacked<BoxTree>(packed(whole.pruned(places))));
    ASSERT_EQ(kept.size(), places.size());
    for (std::size_t i = 0; i < kept.size(); ++i) EXPECT_EQ(kept[i], all[whole.order()[places[i]]]);
  }
}

}  // namespace
}  // namespace fluxloop
