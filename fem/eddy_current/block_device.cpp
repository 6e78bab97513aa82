#include "fem/eddy_current/block_problem.h"
#include "fem/eddy_current/device.h"
#include "fem/laplace_inverse.h"

namespace fluxloop::eddy_current {
namespace {

/// n x A = 0 fixes the tangential components; on a flux-normal mirror the normal one is fixed. At
/// infinity all are.
FixedFaces fixed_faces(const BlockGeometry& geometry, std::size_t component) {
  FixedFaces fixed{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool tangential = axis != component;
    fixed[axis] = {tangential != (geometry.mirrors()[axis] == Mirror::flux_normal),
                   tangential || geometry.unbounded()[axis]};
  }
  return fixed;
}

Conductors::Layout lay_out(const Discretisation& grid, const BlockLayout& blocks,
                           std::span<const int> regions) {
  Conductors::Layout layout;
  std::vector<std::size_t> cells;
  for (int region = 1; region < std::ssize(blocks.regions); ++region) {
    for (std::size_t cell = 0; cell < grid.cell_count(); ++cell) {
      if (regions[cell] == region) cells.push_back(cell);
    }
    layout.region_ends.push_back(cells.size());
  }
  layout.quadrature = grid.quadrature(cells);
  layout.terminals.push_back(grid.boundary_nodes(blocks.terminal));
  for (const Box& terminal : blocks.further_terminals)
    layout.terminals.push_back(grid.boundary_nodes(terminal));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Box face = blocks.air;
    if (blocks.mirrors[axis] == Mirror::flux_parallel) {
      face.high[axis] = 0;
    } else if (blocks.planar && axis == 2) {
      face.low[2] = face.high[2];
    } else {
      continue;
    }
    std::ranges::copy(grid.boundary_nodes(face), std::back_inserter(layout.ground));
  }
  return layout;
}

class BlockDevice final : public Device {
 public:
  BlockDevice(const BlockProblem& problem, double finest_scale, int order)
      : grid_(problem.grid(finest_scale), order, problem.geometry().unbounded()) {
    const BlockLayout& blocks = problem.geometry().layout();
    for (std::size_t cell = 0; cell < grid_.cell_count(); ++cell)
      regions.push_back(problem.region_of(grid_.space(), cell));
    conductors = std::make_unique<Conductors>(lay_out(grid_, blocks, regions));
    sources = {{std::vector(1 + blocks.further_terminals.size(),
                            1 / (blocks.copies(Mirror::flux_normal) * problem.field_factor()))}};
    const auto invert =
        problem.settings().linear_solver == "fast" ? diagonalise_laplacian : factorise_laplacian;
    for (std::size_t component = 0; component < 3; ++component)
      inverses_[component] = invert(grid_, fixed_faces(problem.geometry(), component));
  }

  [[nodiscard]] const GridSpace& space() const override { return grid_.space(); }

  void solve(std::span<const double> load, std::span<double> field) const override {
    spread(load, field);
    for (std::size_t component = 0; component < 3; ++component)
      inverses_[component]->solve_in_place(field.subspan(component * node_count(), node_count()));
  }

 private:
  Discretisation grid_;
  std::array<std::unique_ptr<LaplaceInverse>, 3> inverses_;
};

}  // namespace

Distributed<Device> make_device(const BlockProblem& problem, double finest_scale, int order) {
  return Distributed<Device>(std::make_shared<BlockDevice>(problem, finest_scale, order));
}

}  // namespace fluxloop::eddy_current
