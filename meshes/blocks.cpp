#include "meshes/blocks.h"

#include <algorithm>
#include <limits>

namespace fluxloop {
namespace {

double signed_distance(const Box& box, const Point& point) {
  double beyond = -std::numeric_limits<double>::infinity();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    beyond = std::max({beyond, box.low[axis] - point[axis], point[axis] - box.high[axis]});
  }
  return beyond > 0 ? box.distance(point) : beyond;
}

}  // namespace

BlockGeometry::BlockGeometry(BlockLayout layout) : layout_(std::move(layout)) {
  Box device = layout_.blocks.front().box;
  for (const auto& block : layout_.blocks) device = device.joined(block.box);
  device = unfolded(device);
  for (const auto& block : layout_.blocks) {
    Box& box = extended_.emplace_back(block.box);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (box.low[axis] == layout_.air.low[axis]) box.low[axis] -= layout_.air.size(axis);
    }
    if (layout_.planar) {
      box.high[2] = layout_.air.diagonal();
      box.low[2] = -box.high[2];
    }
  }
  surroundings_ =
      device.padded(device.size(device.axes_by_size()[1]) / 3).clipped(unfolded(layout_.air));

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
  if (layout_.planar) box.high[2] = 0;
  return box;
}

int BlockGeometry::region_at(const Point& point) const {
  const Point folded = fold(point, layout_.mirrors).point;
  for (const auto& block : layout_.blocks) {
    if (block.box.contains(folded)) return block.region;
  }
  return 0;
}

double BlockGeometry::volume(int region) const {
  double sum = 0;
  for (const auto& [box, own] : layout_.blocks)
    sum += own == region ? box.size(0) * box.size(1) * box.size(2) : 0;
  return sum * layout_.copies(Mirror::flux_normal) * layout_.copies(Mirror::flux_parallel) /
         layout_.depth();
}

// Each block is as likely as any other, which favours the small ones and the joints between them.
Point BlockGeometry::draw_near_material(Random& random, double spread) const {
  const Box& box = layout_.blocks[random.below(layout_.blocks.size())].box;
  Point point = random.in(box);
  if (random.uniform() < 0.5) {
    const std::size_t axis = random.below(dimension());
    point[axis] = random.uniform() < 0.5 ? box.low[axis] : box.high[axis];
    // Half of these lie at an edge, and closer, since the fields change fastest there.
    if (random.uniform() < 0.5) {
      const std::size_t other = (axis + 1 + random.below(dimension() - 1)) % dimension();
      point[other] = random.uniform() < 0.5 ? box.low[other] : box.high[other];
      spread /= 2;
    }
    for (double& coordinate : point) coordinate += spread * random.normal();
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (layout_.mirrors[axis] != Mirror::none && random.uniform() < 0.5) point[axis] *= -1;
  }
  if (layout_.planar) point[2] = 0;
  return point;
}

void BlockGeometry::add_features(const Point& folded, double length,
                                 std::vector<float>& features) const {
  // B has a kink at each interface and decays away from it, which these two shapes offer
  // ready-made.
  const double per_length = 1 / length;
  const auto add_distance = [&](double distance) {
    const auto depth = static_cast<float>(distance * per_length);
    const float decay = std::exp(-std::min(std::abs(depth), 20.0F));
    features.push_back(std::copysign((1 - decay * decay) / (1 + decay * decay), depth));
    features.push_back(decay);
  };
  const Box reach = surroundings_.clipped(layout_.air);
  for (std::size_t axis = 0; axis < dimension(); ++axis) {
    // The inverse hyperbolic sine, in a form that is four times quicker than the library's.
    const auto place =
        static_cast<float>(3 * (folded[axis] - reach.centre()[axis]) / reach.size(axis));
    features.push_back(
        std::copysign(std::log(std::abs(place) + std::sqrt(place * place + 1)), place));
    for (const double face : faces_[axis]) add_distance(folded[axis] - face);
  }
  for (const Box& box : extended_) add_distance(signed_distance(box, folded));
}

double BlockGeometry::edge_distance(const Point& point) const {
  const Point folded = fold(point, layout_.mirrors).point;
  double least = INFINITY;
  for (const Box& box : extended_) {
    // The squared distances to the nearer face along each axis, and to the span between the two.
    Vector3 face{};
    Vector3 span{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double beyond = std::max(box.low[axis] - folded[axis], folded[axis] - box.high[axis]);
      face[axis] = beyond * beyond;
      span[axis] = std::max(beyond * std::abs(beyond), 0.0);
    }
    least = std::min({least, span[0] + face[1] + face[2], face[0] + span[1] + face[2],
                      face[0] + face[1] + span[2]});
  }
  return std::sqrt(least);
}

}  // namespace fluxloop
