#include "meshes/blocks.h"

#include <algorithm>
#include <limits>

namespace fluxloop {
namespace {

double signed_distance(const Box& box, const Point& point) {
  double outside = 0;
  double inside = -std::numeric_limits<double>::infinity();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double beyond = std::max(box.low[axis] - point[axis], point[axis] - box.high[axis]);
    if (beyond > 0) outside += beyond * beyond;
    inside = std::max(inside, beyond);
  }
  return inside > 0 ? std::sqrt(outside) : inside;
}

}  // namespace

BlockGeometry::BlockGeometry(BlockLayout layout) : layout_(std::move(layout)) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double slack = 1e-12 * layout_.air.size(axis);
    std::vector<double> known{layout_.air.low[axis], layout_.air.high[axis]};
    for (const auto& block : layout_.blocks) {
      for (const double face : {block.box.low[axis], block.box.high[axis]}) {
        if (std::ranges::any_of(known, [&](double x) { return std::abs(x - face) <= slack; }))
          continue;
        known.push_back(face);
        faces_[axis].push_back(face);
      }
    }
  }
}

Box BlockGeometry::unfolded(Box box) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (layout_.mirrors[axis] != Mirror::none) box.low[axis] = -box.high[axis];
  }
  return box;
}

Box BlockGeometry::surroundings() const {
  Box device = layout_.blocks.front().box;
  for (const auto& block : layout_.blocks) device = device.joined(block.box);
  device = unfolded(device);
  std::array sizes{device.size(0), device.size(1), device.size(2)};
  std::ranges::sort(sizes);
  return device.padded(sizes[1] / 3).clipped(domain());
}

int BlockGeometry::region_at(const Point& point) const {
  const Point folded = fold(point, layout_.mirrors).point;
  for (const auto& block : layout_.blocks) {
    if (block.box.contains(folded)) return block.region;
  }
  return 0;
}

// Each block is as likely as any other, which favours the small ones and the joints between them.
Point BlockGeometry::draw_near_material(Random& random, double spread) const {
  const Box& box = layout_.blocks[random.below(layout_.blocks.size())].box;
  Point point = random.in(box);
  if (random.uniform() < 0.5) {
    const std::size_t axis = random.below(3);
    point[axis] = random.uniform() < 0.5 ? box.low[axis] : box.high[axis];
    for (double& coordinate : point) coordinate += spread * random.normal();
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (layout_.mirrors[axis] != Mirror::none && random.uniform() < 0.5) point[axis] *= -1;
  }
  return point;
}

void BlockGeometry::interface_distances(const Point& folded, std::vector<double>& distances) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const double face : faces_[axis]) distances.push_back(folded[axis] - face);
  }
  for (const auto& block : layout_.blocks) {
    Box box = block.box;
    // A face on the air box or on a mirror is no interface.
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (box.low[axis] == layout_.air.low[axis]) box.low[axis] -= layout_.air.size(axis);
    }
    distances.push_back(signed_distance(box, folded));
  }
}

}  // namespace fluxloop
