#include "fem/eddy_current/mode_fields.h"

#include <algorithm>

#include "core/product.h"
#include "fem/eddy_current/far_field.h"
#include "meshes/blocks.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;
using Row = Eigen::Map<const Eigen::VectorXd>;

constexpr std::size_t batch_size = 48;

/// A point's share in one of the cells that it touches.
struct Visit {
  std::size_t cell = 0;
  Index point = 0;
  double share = 1;
  Folded at;
};

/// Shares each point among its visits on all ranks, and returns their number.
std::vector<double> share_out(const NodalModes& modes, std::span<Visit> visits,
                              std::size_t points) {
  std::vector<double> counts(points);
  for (const Visit& visit : visits) ++counts[visit.point];
  modes.sum(counts);
  for (Visit& visit : visits) visit.share = 1 / counts[visit.point];
  return counts;
}

/// Sorted by cell, and as yet unshared. `far` gets the points whose field no cell gives.
std::vector<Visit> plan_visits(const NodalModes& modes, std::span<const Point> points,
                               std::vector<Index>& far) {
  std::vector<Visit> visits;
  std::vector<std::size_t> cells;
  for (Index i = 0; i < std::ssize(points); ++i) {
    const Folded at = fold(points[i], modes.unfolding.mirrors);
    if (modes.unfolding.blocks != nullptr && modes.unfolding.blocks->is_far(at.point)) {
      far.push_back(i);
      continue;
    }
    modes.space->find_cells(at.point, cells);
    for (const std::size_t cell : cells) visits.push_back({cell, i, 1, at});
  }
  std::ranges::stable_sort(visits, {}, &Visit::cell);
  return visits;
}

void sum(const NodalModes& modes, Eigen::MatrixXd& matrix) {
  modes.sum({matrix.data(), static_cast<std::size_t>(matrix.size())});
}

/// Nodal values to be interpolated, and which of [value, d/dx, d/dy, d/dz] are wanted.
struct Interpolation {
  const std::function<void(std::size_t, double*)>& values_at;
  std::size_t width;
  std::size_t first_derivative;
  std::size_t derivatives;
  std::size_t nodes;  ///< The first so many of a cell's count.
};

/// Calls `use(visit, row)`, where `row(i)` points to the values' i-th wanted derivative.
template <typename Use>
void interpolate(const NodalSpace& space, std::span<const Visit> visits,
                 const Interpolation& wanted, Use&& use) {
  const std::size_t all_nodes = space.nodes_per_cell();
  const std::size_t nodes = wanted.nodes;
  PaddedMatrix<double> at_nodes(nodes, wanted.width);
  PaddedMatrix<double> at_points(batch_size * wanted.derivatives, wanted.width);
  std::vector<double> shapes(4 * all_nodes);
  std::vector<double> rows(batch_size * wanted.derivatives * nodes);
  for (std::size_t start = 0, count = 0; start < visits.size(); start += count) {
    const std::size_t cell = visits[start].cell;
    if (start == 0 || visits[start - 1].cell != cell) {
      const std::vector<std::size_t> numbers = space.nodes_of(cell);
      for (std::size_t node = 0; node < nodes; ++node)
        wanted.values_at(numbers[node], at_nodes.row(node));
    }
    for (count = 0;
         count < batch_size && start + count < visits.size() && visits[start + count].cell == cell;
         ++count) {
      space.shape_functions(cell, visits[start + count].at.point, shapes);
      for (std::size_t i = 0; i < wanted.derivatives; ++i) {
        std::copy_n(&shapes[(wanted.first_derivative + i) * all_nodes], nodes,
                    &rows[(count * wanted.derivatives + i) * nodes]);
      }
    }
    multiply(MatrixView<const double>{rows.data(), count * wanted.derivatives, nodes}, at_nodes,
             at_points);
    for (std::size_t i = 0; i < count; ++i) {
      use(visits[start + i], [&](std::size_t derivative) {
        return at_points.row(i * wanted.derivatives + derivative);
      });
    }
  }
}

/// The points of a cross-section lie in its first layer of nodes, where Ax and Ay vanish, and so do
/// their derivatives along z.
std::size_t nodes_of_field(const NodalModes& modes) {
  return std::lround(
      std::pow(modes.space->nodes_per_cell(), static_cast<double>(modes.unfolding.dimension) / 3));
}

}  // namespace

Unfolding Unfolding::of(const EddyCurrentProblem& problem) {
  const Geometry& geometry = problem.geometry();
  return {geometry.mirrors(), geometry.dimension(), problem.depth(),
          dynamic_cast<const BlockGeometry*>(&geometry)};
}

Eigen::MatrixXd flux_modes(const NodalModes& modes, std::span<const Point> points) {
  const auto count = static_cast<Index>(modes.fields);
  Eigen::MatrixXd flux = Eigen::MatrixXd::Zero(count, 3 * std::ssize(points));
  std::vector<Index> far;
  std::vector<Visit> visits = plan_visits(modes, points, far);
  const std::vector<double> counts = share_out(modes, visits, points.size());
  interpolate(*modes.space, visits, {modes.field_at, 3 * modes.fields, 1, 3, nodes_of_field(modes)},
              [&](const Visit& visit, auto row) {
                for (Index i = 0; i < 3; ++i) {
                  const Index j = (i + 1) % 3;
                  const Index k = (i + 2) % 3;
                  flux.col(3 * visit.point + i) +=
                      visit.share * visit.at.flux_signs[i] *
                      (Row(row(j) + k * count, count) - Row(row(k) + j * count, count));
                }
              });
  sum(modes, flux);
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (counts[i] == 0) flux.middleCols<3>(3 * i).setConstant(NAN);
  }
  put_far_field(modes, FarField::flux_density, points, far, flux);
  return flux;
}

FurtherModes further_modes(const NodalModes& modes, std::span<const Point> points,
                           std::span<const int> regions) {
  const NodalSpace& space = *modes.space;
  const auto fields = static_cast<Index>(modes.fields);
  const auto potentials = static_cast<Index>(modes.potentials);
  FurtherModes result{Eigen::MatrixXd::Zero(fields, 3 * std::ssize(points)),
                      Eigen::MatrixXd::Zero(potentials, 4 * std::ssize(points))};
  std::vector<Index> far;
  std::vector<Visit> visits = plan_visits(modes, points, far);
  const std::vector<double> counts = share_out(modes, visits, points.size());
  std::erase_if(visits, [&](const Visit& visit) {
    return counts[visit.point] > 1 && modes.region_of(visit.cell) != regions[visit.point];
  });
  share_out(modes, visits, points.size());
  interpolate(space, visits, {modes.field_at, 3 * modes.fields, 0, 1, nodes_of_field(modes)},
              [&](const Visit& visit, auto row) {
                for (Index i = 0; i < 3; ++i)
                  result.fields.col(3 * visit.point + i) +=
                      visit.share * visit.at.current_signs[i] * Row(row(0) + i * fields, fields);
              });
  std::erase_if(visits, [&](const Visit& visit) { return modes.region_of(visit.cell) == 0; });
  interpolate(space, visits, {modes.potential_at, modes.potentials, 0, 4, space.nodes_per_cell()},
              [&](const Visit& visit, auto row) {
                for (Index i = 0; i < 4; ++i) {
                  const double sign = i == 0 ? visit.at.potential_sign / modes.unfolding.depth
                                             : visit.at.current_signs[i - 1];
                  result.potentials.col(4 * visit.point + i) +=
                      visit.share * sign * Row(row(i), potentials);
                }
              });
  sum(modes, result.fields);
  sum(modes, result.potentials);
  put_far_field(modes, FarField::vector_potential, points, far, result.fields);
  return result;
}

}  // namespace fluxloop::eddy_current
