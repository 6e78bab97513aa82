#include "fem/magnetostatic/dipole_tree.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/vector_clones.h"

namespace fluxloop::magnetostatic {
namespace {

constexpr std::size_t order = 5;
constexpr std::size_t proxies = order * order * order;
/// Proxies serve from this many of their box's diagonals away from its centre.
constexpr double opening = 1.3;
constexpr double four_pi = 4 * std::numbers::pi;

using Columns = std::array<std::vector<double>, 3>;

/// On the interval from 0 to 1.
const std::array<double, order> chebyshev_points = [] {
  std::array<double, order> points{};
  for (std::size_t i = 0; i < order; ++i)
    points[i] = (1 - std::cos(std::numbers::pi * (static_cast<double>(i) + 0.5) / order)) / 2;
  return points;
}();

std::array<double, order> lagrange_weights(double share) {
  std::array<double, order> weights{};
  for (std::size_t i = 0; i < order; ++i) {
    double above = 1;
    double below = 1;
    for (std::size_t j = 0; j < order; ++j) {
      above *= j == i ? 1 : share - chebyshev_points[j];
      below *= j == i ? 1 : chebyshev_points[i] - chebyshev_points[j];
    }
    weights[i] = above / below;
  }
  return weights;
}

/// Shares the moment at `source` among the proxies of a box, which start at `first`.
FLUXLOOP_VECTOR_CLONES void spread(const Columns& positions, std::size_t source, const Box& box,
                                   std::size_t first, Columns& moments) {
  std::array<std::array<double, order>, 3> along{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    along[axis] = lagrange_weights(
        box.size(axis) > 0 ? (positions[axis][source] - box.low[axis]) / box.size(axis) : 0.5);
  }
  std::array<double, proxies> weights{};
  double* next = weights.data();
  for (const double x : along[0]) {
    for (const double y : along[1]) {
      for (const double z : along[2]) *next++ = x * y * z;
    }
  }
  for (std::vector<double>& component : moments) {
    const double moment = component[source];
    for (std::size_t i = 0; i < proxies; ++i) component[first + i] += moment * weights[i];
  }
}

/// The field and then the potential, without the factor 1 / (4 pi).
FLUXLOOP_VECTOR_CLONES std::array<double, 4> sum_range(const Columns& positions,
                                                       const Columns& moments, std::size_t begin,
                                                       std::size_t end, Point point) {
  const double* px = positions[0].data();
  const double* py = positions[1].data();
  const double* pz = positions[2].data();
  const double* mx = moments[0].data();
  const double* my = moments[1].data();
  const double* mz = moments[2].data();
  double bx = 0;
  double by = 0;
  double bz = 0;
  double potential = 0;
#pragma omp simd reduction(+ : bx, by, bz, potential)
  for (std::size_t i = begin; i < end; ++i) {
    const double x = point[0] - px[i];
    const double y = point[1] - py[i];
    const double z = point[2] - pz[i];
    const double inverse_square = 1 / (x * x + y * y + z * z);
    const double inverse_cube = inverse_square * std::sqrt(inverse_square);
    const double radial = (mx[i] * x + my[i] * y + mz[i] * z) * inverse_cube;
    const double outward = 3 * radial * inverse_square;
    bx += outward * x - mx[i] * inverse_cube;
    by += outward * y - my[i] * inverse_cube;
    bz += outward * z - mz[i] * inverse_cube;
    potential += radial;
  }
  return {bx, by, bz, potential};
}

}  // namespace

BoxTree DipoleTree::cluster(std::span<const Point> positions) {
  return {positions, 2 * proxies};
}

DipoleTree::DipoleTree(std::span<const Point> positions, std::span<const double> reaches)
    : DipoleTree(positions, reaches, cluster(positions)) {}

DipoleTree::DipoleTree(std::span<const Point> positions, std::span<const double> reaches,
                       BoxTree tree)
    : tree_(std::move(tree)),
      dipoles_(positions.begin(), positions.end()),
      reaches_(reaches.begin(), reaches.end()),
      longest_reach_(reaches.empty() ? 0 : std::ranges::max(reaches)) {
  const auto add = [this](const Point& point) {
    for (std::size_t axis = 0; axis < 3; ++axis) positions_[axis].push_back(point[axis]);
  };
  for (const std::size_t index : tree_.order()) add(positions[index]);
  for (const BoxTree::Node& node : tree_.nodes()) {
    const std::size_t first = positions_[0].size();
    stand_ins_.push_back(node.children == 0 ? Range{node.begin, node.end}
                                            : Range{first, first + proxies});
    for (std::size_t i = 0; node.children != 0 && i < proxies; ++i) {
      add(node.box.at({chebyshev_points[i / order / order], chebyshev_points[i / order % order],
                       chebyshev_points[i % order]}));
    }
  }
}

DipoleTree::Moments DipoleTree::gather(std::span<const Vector3> dipoles) const {
  Moments moments;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    moments[axis].resize(positions_[axis].size());
    for (std::size_t i = 0; i < dipoles.size(); ++i)
      moments[axis][i] = dipoles[tree_.order()[i]][axis];
  }
  for (std::size_t index = stand_ins_.size(); index-- > 0;) {
    const BoxTree::Node& node = tree_.nodes()[index];
    if (node.children == 0) continue;
    for (const Range& child : std::span(stand_ins_).subspan(node.children, 2)) {
      for (std::size_t i = child.begin; i < child.end; ++i)
        spread(positions_, i, node.box, stand_ins_[index].begin, moments);
    }
  }
  return moments;
}

template <typename Add>
void DipoleTree::traverse(const Point& point, Add&& add, std::size_t index) const {
  const BoxTree::Node& node = tree_.nodes()[index];
  const Vector3 offset = point - node.box.centre();
  const Vector3 diagonal = node.box.high - node.box.low;
  if (node.children == 0 || dot(offset, offset) > opening * opening * dot(diagonal, diagonal)) {
    add(stand_ins_[index]);
  } else {
    traverse(point, add, node.children);
    traverse(point, add, node.children + 1);
  }
}

Vector3 DipoleTree::total(const Moments& moments) const {
  Vector3 sum{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    sum[axis] = std::reduce(moments[axis].data(), moments[axis].data() + dipoles_.size());
  return sum;
}

double DipoleTree::potential(const Moments& moments, const Point& point) const {
  double sum = 0;
  traverse(point, [&](const Range& range) {
    sum += sum_range(positions_, moments, range.begin, range.end, point)[3];
  });
  return sum / four_pi;
}

Vector3 DipoleTree::field(const Moments& moments, const Point& point) const {
  Vector3 sum{};
  traverse(point, [&](const Range& range) {
    const auto part = sum_range(positions_, moments, range.begin, range.end, point);
    sum = sum + Vector3{part[0], part[1], part[2]};
  });
  return (1 / four_pi) * sum;
}

Vector3 DipoleTree::direct_field(const Moments& positions, const Moments& moments,
                                 const Point& point) {
  const auto sum = sum_range(positions, moments, 0, positions[0].size(), point);
  return (1 / four_pi) * Vector3{sum[0], sum[1], sum[2]};
}

std::vector<std::size_t> DipoleTree::reaching(const Point& point) const {
  std::vector<std::size_t> found;
  tree_.near(point, longest_reach_, [&](std::size_t i) {
    const Vector3 offset = point - dipoles_[i];
    if (dot(offset, offset) < reaches_[i] * reaches_[i]) found.push_back(i);
  });
  return found;
}

}  // namespace fluxloop::magnetostatic
