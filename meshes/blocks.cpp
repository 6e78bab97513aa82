#include "meshes/blocks.h"

#include <algorithm>
#include <utility>

#include "core/inline_math.h"
#include "core/vector_clones.h"

namespace fluxloop {
namespace {

constexpr double near_field_in_sections = 1.5;
// The finite cells reach so far beyond the blocks that the infinite ones see only smooth fields.
constexpr double margin_in_terminals = 1.7;  // Each is a diagonal.
constexpr double margin_in_extents = 0.35;
/// In the device's diagonals. The field there is under 1e-4 of the device's own, so a point
/// beyond has most likely lost its unit.
constexpr double farthest_point = 150;

/// How far a point lies beyond the nearer of a box's two faces along each axis.
[[gnu::always_inline]] inline Vector3 beyond_faces(const Box& box, const Point& point) {
  Vector3 beyond{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    beyond[axis] = std::max(box.low[axis] - point[axis], point[axis] - box.high[axis]);
  return beyond;
}

/// Writes two rows of features of each point's signed depth, and returns their end. B has a kink at
/// each interface and decays away from it, which these two shapes offer ready-made.
template <typename DepthAt>
[[gnu::always_inline]] inline float* write_shapes(std::size_t count, DepthAt depth_at,
                                                  float* __restrict rows) {
  for (std::size_t i = 0; i < count; ++i) rows[i] = depth_at(i);
  for (std::size_t i = 0; i < count; ++i) {
    const float decay = decay_over(std::abs(rows[i]));
    rows[i] = std::copysign((1 - decay * decay) / (1 + decay * decay), rows[i]);
    rows[count + i] = decay;
  }
  return rows + 2 * count;
}

FLUXLOOP_VECTOR_CLONES float* write_axis_features(std::span<const double> coordinates,
                                                  double centre, double size,
                                                  std::span<const double> faces, double per_length,
                                                  float* rows) {
  const double gain = 3 / size;
  for (const double coordinate : coordinates)
    *rows++ = inline_asinh(static_cast<float>(gain * (coordinate - centre)));
  for (const double face : faces) {
    rows = write_shapes(
        coordinates.size(),
        [&](std::size_t i) { return static_cast<float>((coordinates[i] - face) * per_length); },
        rows);
  }
  return rows;
}

FLUXLOOP_VECTOR_CLONES void write_box_features(const FoldedTile& tile, std::span<const Box> boxes,
                                               double per_length, float* rows) {
  for (const Box& box : boxes) {
    const auto depth_at = [&](std::size_t i) {
      const auto [x, y, z] = per_length * beyond_faces(box, tile[i]);
      const Vector3 outside{std::max(x, 0.0), std::max(y, 0.0), std::max(z, 0.0)};
      return std::sqrt(static_cast<float>(dot(outside, outside))) +
             static_cast<float>(std::min(std::max(x, std::max(y, z)), 0.0));
    };
    rows = write_shapes(tile.size(), depth_at, rows);
  }
}

FLUXLOOP_VECTOR_CLONES void write_distances_to_edges(const FoldedTile& tile,
                                                     std::span<const Box> boxes,
                                                     double* __restrict least) {
  std::fill_n(least, tile.size(), INFINITY);
  for (const Box& box : boxes) {
    for (std::size_t i = 0; i < tile.size(); ++i) {
      // The squared distances to the nearer face along each axis, and to the span between the two.
      Vector3 face = beyond_faces(box, tile[i]);
      Vector3 span{};
      for (std::size_t axis = 0; axis < 3; ++axis) {
        span[axis] = std::max(face[axis] * std::abs(face[axis]), 0.0);
        face[axis] *= face[axis];
      }
      least[i] = std::min(std::min(least[i], span[0] + face[1] + face[2]),
                          std::min(face[0] + span[1] + face[2], face[0] + face[1] + span[2]));
    }
  }
  for (std::size_t i = 0; i < tile.size(); ++i) least[i] = std::sqrt(least[i]);
}

}  // namespace

BlockGeometry::BlockGeometry(BlockLayout layout)
    : layout_(std::move(layout)),
      extent_(layout_.blocks.front().box),
      near_field_(near_field_in_sections * layout_.section()) {
  for (const auto& block : layout_.blocks) extent_ = extent_.joined(block.box);
  const Box device = unfolded(extent_);
  bound_air();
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
  surroundings_ = device.padded(device.size(device.axes_by_size()[1]) / 3).clipped(domain_);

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

void BlockGeometry::bound_air() {
  const double size = unfolded(extent_).diagonal();
  for (std::size_t axis = 0; axis < 3; ++axis)
    unbounded_[axis] = std::isinf(layout_.air.high[axis]);
  // Between walls the currents' images never end, so there the cells must reach every point.
  const double margin = is_open() ? std::max(margin_in_terminals * layout_.terminal.diagonal(),
                                             margin_in_extents * extent_.diagonal())
                                  : size;
  Box reach = layout_.air;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!unbounded_[axis]) continue;
    layout_.air.high[axis] = extent_.high[axis] + margin;
    reach.high[axis] = is_open() ? farthest_point * size : layout_.air.high[axis];
  }
  domain_ = unfolded(reach);
}

bool BlockGeometry::is_open() const {
  return std::cmp_equal(std::ranges::count(unbounded_, true), dimension());
}

bool BlockGeometry::is_far(const Point& folded) const {
  return is_open() && std::ranges::all_of(layout_.blocks, [&](const BlockLayout::Block& block) {
           return block.box.distance(folded) > near_field_;
         });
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

std::size_t BlockGeometry::feature_count() const {
  std::size_t count = 2 * extended_.size();
  for (std::size_t axis = 0; axis < dimension(); ++axis) count += 1 + 2 * faces_[axis].size();
  return count;
}

void BlockGeometry::write_features(const FoldedTile& tile, double length, float* features) const {
  const Box reach = surroundings_.clipped(layout_.air);
  for (std::size_t axis = 0; axis < dimension(); ++axis) {
    features = write_axis_features({tile.along(axis), tile.size()}, reach.centre()[axis],
                                   reach.size(axis), faces_[axis], 1 / length, features);
  }
  write_box_features(tile, extended_, 1 / length, features);
}

void BlockGeometry::write_edge_distances(const FoldedTile& tile, double* distances) const {
  write_distances_to_edges(tile, extended_, distances);
}

}  // namespace fluxloop
