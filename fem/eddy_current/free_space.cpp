#include "fem/eddy_current/free_space.h"

#include "core/field_model.h"
#include "core/grid_space.h"
#include "core/vector_clones.h"

namespace fluxloop::eddy_current {
namespace {

/// Chebyshev's extrema, on which 1/r is interpolated to 1e-3 at the least distance below.
const std::vector<double> support{0, 0.1464466094067262, 0.5, 0.8535533905932738, 1};
constexpr std::size_t planes = 5;
constexpr std::size_t proxy_count = planes * planes * planes;
constexpr double least_distance = 0.5;  // in a cluster's diagonals

using Columns = std::array<std::vector<float>, 3>;

FLUXLOOP_VECTOR_CLONES Vector3 sum_at(const Point& target, const Columns& places,
                                      const Columns& weights) {
  const auto tx = static_cast<float>(target[0]);
  const auto ty = static_cast<float>(target[1]);
  const auto tz = static_cast<float>(target[2]);
  float x = 0;
  float y = 0;
  float z = 0;
#pragma omp simd reduction(+ : x, y, z)
  for (std::size_t i = 0; i < places[0].size(); ++i) {
    const float dx = places[0][i] - tx;
    const float dy = places[1][i] - ty;
    const float dz = places[2][i] - tz;
    const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz);
    x += inverse * weights[0][i];
    y += inverse * weights[1][i];
    z += inverse * weights[2][i];
  }
  return {x, y, z};
}

/// Adds an element to the proxies of a grid, which are as [z][y][x][component].
FLUXLOOP_VECTOR_CLONES void share_out(const Vector3& element, const double* shares,
                                      std::array<double, 3 * proxy_count>& sums) {
  std::array<double, 3 * planes * planes> layer{};
  for (std::size_t y = 0, i = 0; y < planes; ++y) {
    for (std::size_t x = 0; x < planes; ++x) {
      for (const double component : element)
        layer[i++] = shares[x] * shares[planes + y] * component;
    }
  }
  for (std::size_t z = 0; z < planes; ++z) {
    const double share = shares[2 * planes + z];
    for (std::size_t i = 0; i < layer.size(); ++i) sums[z * layer.size() + i] += share * layer[i];
  }
}

void append(Columns& columns, const Vector3& row) {
  for (std::size_t axis = 0; axis < 3; ++axis)
    columns[axis].push_back(static_cast<float>(row[axis]));
}

}  // namespace

BoxTree FreeSpace::cluster(std::span<const Point> sources) {
  return {sources, 2 * proxy_count};
}

FreeSpace::FreeSpace(std::vector<Point> sources, BoxTree tree, std::vector<Point> targets,
                     const Mirrors& mirrors)
    : sources_(std::move(sources)),
      targets_(std::move(targets)),
      mirrors_(mirrors),
      tree_(std::move(tree)),
      origin_(tree_.nodes().front().box.centre()) {
  gather(0, BoxTree(std::span<const Point>(targets_), 8));
}

// An image is never nearer to a target than its original is.
void FreeSpace::gather(std::size_t node, const BoxTree& targets) {
  const auto& [tight, begin, end, children] = tree_.nodes()[node];
  if (begin == end) return;
  const Box box = tight.padded(1e-3 * tight.diagonal());
  const double reach = least_distance * box.diagonal();
  bool near = false;
  targets.near(box.centre(), reach + box.diagonal() / 2,
               [&](std::size_t i) { near = near || box.distance(targets_[i]) < reach; });
  if (near && children != 0) {
    gather(children, targets);
    gather(children + 1, targets);
    return;
  }
  Cluster& cluster =
      clusters_.emplace_back(Cluster{std::span(tree_.order()).subspan(begin, end - begin)});
  if (near) {
    for (const std::size_t source : cluster.members) append(proxies_, sources_[source] - origin_);
    return;
  }
  const GridSpace grid(
      GridLines{{{box.low[0], box.high[0]}, {box.low[1], box.high[1]}, {box.low[2], box.high[2]}}},
      support);
  // Each shape function is a product, and the factors along any axis add up to 1.
  cluster.shares.resize(3 * planes * cluster.members.size());
  std::array<double, 4 * proxy_count> shapes{};
  for (double* shares = cluster.shares.data(); const std::size_t source : cluster.members) {
    grid.shape_functions(0, sources_[source], shapes);
    for (std::size_t z = 0, i = 0; z < planes; ++z) {
      for (std::size_t y = 0; y < planes; ++y) {
        for (std::size_t x = 0; x < planes; ++x, ++i) {
          shares[x] += shapes[i];
          shares[planes + y] += shapes[i];
          shares[2 * planes + z] += shapes[i];
        }
      }
    }
    shares += 3 * planes;
  }
  for (const auto& [z, y, x] : grid_points({support, support, support}))
    append(proxies_, box.at({x, y, z}) - origin_);
}

std::vector<Vector3> FreeSpace::potential(std::span<const Vector3> elements) const {
  // Single precision has a short range, so the elements are taken against the largest.
  double unit = std::numeric_limits<double>::min();
  for (const Vector3& element : elements) unit = std::max(unit, norm(element));
  Columns weights;
  for (const auto& [members, shares] : clusters_) {
    if (shares.empty()) {
      for (const std::size_t source : members) append(weights, (1 / unit) * elements[source]);
      continue;
    }
    std::array<double, 3 * proxy_count> sums{};
    for (std::size_t i = 0; i < members.size(); ++i)
      share_out(elements[members[i]], &shares[3 * planes * i], sums);
    for (std::size_t i = 0; i < sums.size(); i += 3)
      append(weights, (1 / unit) * Vector3{sums[i], sums[i + 1], sums[i + 2]});
  }
  std::vector<Vector3> result(targets_.size());
  for (const Vector3& flips : grid_points({{{1, -1}, {1, -1}, {1, -1}}})) {
    const Folded image = fold(flips, mirrors_);
    if (image.point != Point{1, 1, 1}) continue;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const auto& [x, y, z] = targets_[i];
      const Vector3 sum =
          sum_at(Point{flips[0] * x, flips[1] * y, flips[2] * z} - origin_, proxies_, weights);
      for (std::size_t axis = 0; axis < 3; ++axis)
        result[i][axis] +=
            unit * mu0 / (4 * std::numbers::pi) * image.current_signs[axis] * sum[axis];
    }
  }
  return result;
}

}  // namespace fluxloop::eddy_current
