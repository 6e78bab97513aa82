#include "fem/eddy_current/block_currents.h"

#include <boost/math/special_functions/legendre.hpp>

#include "core/lagrange_line.h"
#include "meshes/blocks.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// On the interval from 0 to 1.
struct GaussRule {
  explicit GaussRule(std::size_t count) {
    const auto order = static_cast<int>(count);
    for (const double zero : boost::math::legendre_p_zeros<double>(order)) {
      for (const double x : zero == 0 ? std::vector{zero} : std::vector{-zero, zero}) {
        points.push_back((1 + x) / 2);
        weights.push_back(1 / ((1 - x * x) * std::pow(boost::math::legendre_p_prime(order, x), 2)));
      }
    }
  }

  std::vector<double> points;
  std::vector<double> weights;
};

/// The nodes that an interval of an axis meets, and the integrals over it of their shape functions
/// times each Lagrange polynomial of some support.
struct Overlap {
  Overlap(const GridSpace& grid, std::size_t axis, const Box& box,
          std::span<const double> support) {
    static const GaussRule rule(LagrangeLine::max_support);
    const std::vector<double>& lines = grid.lines()[axis];
    const double slack = 1e-9 * box.size(axis);
    const auto begin = std::ranges::upper_bound(lines, box.low[axis] + slack) - lines.begin() - 1;
    const auto end = std::ranges::lower_bound(lines, box.high[axis] - slack) - lines.begin();
    const auto degree = static_cast<Index>(grid.degree());
    first = static_cast<std::size_t>(begin * degree);
    integrals.setZero((end - begin) * degree + 1, std::ssize(support));
    for (Index cell = begin; cell < end; ++cell) {
      const double low = std::max(lines[cell], box.low[axis]);
      const double length = std::min(lines[cell + 1], box.high[axis]) - low;
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        const double x = low + length * rule.points[q];
        const LagrangeLine shapes(grid.support(), lines[cell], lines[cell + 1], x);
        const LagrangeLine others(support, box.low[axis], box.high[axis], x);
        integrals.middleRows((cell - begin) * degree, degree + 1) +=
            length * rule.weights[q] * Eigen::VectorXd::Map(shapes.values.data(), degree + 1) *
            Eigen::RowVectorXd::Map(others.values.data(), integrals.cols());
      }
    }
  }

  std::size_t first = 0;
  MatrixXd integrals;  ///< [node][polynomial]
};

/// Calls `visit(node's number, its index along each axis within the range)`, with x running
/// fastest.
template <typename Visit>
void each_node(const GridSpace& grid, const std::array<std::size_t, 3>& first,
               const std::array<std::size_t, 3>& count, Visit&& visit) {
  for (std::size_t k = 0; k < count[2]; ++k) {
    for (std::size_t j = 0; j < count[1]; ++j) {
      for (std::size_t i = 0; i < count[0]; ++i) {
        visit(first[0] + i + grid.nodes(0) * (first[1] + j + grid.nodes(1) * (first[2] + k)),
              std::array{i, j, k});
      }
    }
  }
}

}  // namespace

// The nodes are those of a Gauss-Lobatto rule, so such a density has the load's moments up to one
// degree below the elements'.
BlockCurrents::BlockCurrents(const NodalModes& modes, const Mirrors& mirrors)
    : grid_(&dynamic_cast<const GridSpace&>(*modes.space)) {
  std::vector<double> volumes(grid_->node_count());
  for (const auto& [box, region] : modes.unfolding.blocks->layout().blocks) {
    Block& block = blocks_.emplace_back();
    std::array<MatrixXd, 3> lengths;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Overlap overlap(*grid_, axis, box, std::array{0.5});
      block.first[axis] = overlap.first;
      block.count[axis] = overlap.integrals.rows();
      lengths[axis] = overlap.integrals;
    }
    each_node(*grid_, block.first, block.count, [&](std::size_t node, const auto& at) {
      volumes[node] += lengths[0](at[0]) * lengths[1](at[1]) * lengths[2](at[2]);
    });
  }
  const auto count = static_cast<Index>(modes.fields);
  for (Block& block : blocks_) {
    block.densities.resize(3 * count,
                           static_cast<Index>(block.count[0] * block.count[1] * block.count[2]));
    Index column = 0;
    each_node(*grid_, block.first, block.count, [&](std::size_t node, const auto& at) {
      auto density = block.densities.col(column++);
      modes.load_at(node, density.data());
      // A is fixed where it is odd, so no solve has looked at the load there.
      Point indices{};
      for (std::size_t axis = 0; axis < 3; ++axis)
        indices[axis] = static_cast<double>(block.first[axis] + at[axis]);
      const Vector3 signs = fold(indices, mirrors).current_signs;
      for (Index i = 0; i < 3; ++i) density.segment(i * count, count) *= signs[i] / volumes[node];
    });
  }
}

BlockCurrents::Elements BlockCurrents::lump(std::size_t index, const Box& part,
                                            const std::array<std::size_t, 3>& counts) const {
  const Block& block = blocks_[index];
  std::vector<Overlap> overlaps;
  std::array<std::vector<double>, 3> axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    axes[2 - axis] = GaussRule(counts[axis]).points;
    overlaps.emplace_back(*grid_, axis, part, axes[2 - axis]);
  }
  const MatrixXd& x = overlaps[0].integrals;
  const MatrixXd& y = overlaps[1].integrals;
  const MatrixXd& z = overlaps[2].integrals;
  const auto offset = [&](std::size_t axis) {
    return static_cast<Index>(overlaps[axis].first - block.first[axis]);
  };
  const Index width = block.densities.rows();
  MatrixXd lines(width * x.cols(), y.rows());
  MatrixXd planes(lines.rows() * y.cols(), z.rows());
  for (Index k = 0; k < z.rows(); ++k) {
    for (Index j = 0; j < y.rows(); ++j) {
      const Index line = offset(1) + j + static_cast<Index>(block.count[1]) * (offset(2) + k);
      MatrixXd::Map(&lines(0, j), width, x.cols()).noalias() =
          block.densities.middleCols(offset(0) + static_cast<Index>(block.count[0]) * line,
                                     x.rows()) *
          x;
    }
    MatrixXd::Map(&planes(0, k), lines.rows(), y.cols()).noalias() = lines * y;
  }
  const MatrixXd sums = planes * z;

  const std::size_t size = counts[0] * counts[1] * counts[2];
  const auto modes = static_cast<std::size_t>(width / 3);
  Elements elements{{}, {3 * size, modes}};
  for (std::size_t i = 0; const auto& [along_z, along_y, along_x] : grid_points(axes)) {
    const Point place = part.at({along_x, along_y, along_z});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      elements.places[axis].push_back(place[axis]);
      std::copy_n(sums.data() + (3 * i + axis) * modes, modes,
                  elements.currents.row(axis * size + i));
    }
    ++i;
  }
  return elements;
}

}  // namespace fluxloop::eddy_current
