#include "fem/laplace_inverse.h"

#include <numeric>

#include "fem/sparse_solver.h"

namespace fluxloop {
namespace {

class FactorisedLaplacian final : public LaplaceInverse {
 public:
  FactorisedLaplacian(const Discretisation& grid, const FixedFaces& fixed)
      : unknowns_(grid.space().node_count()) {
    const GridLines& lines = grid.space().lines();
    const Box whole{{lines[0].front(), lines[1].front(), lines[2].front()},
                    {lines[0].back(), lines[1].back(), lines[2].back()}};
    for (std::size_t face = 0; face < 6; ++face) {
      const std::size_t axis = face / 2;
      if (!fixed[axis][face % 2]) continue;
      Box plane = whole;
      plane.low[axis] = plane.high[axis] = face % 2 == 0 ? whole.low[axis] : whole.high[axis];
      for (const std::size_t node : grid.boundary_nodes(plane)) unknowns_[node] = -1;
    }
    for (int& unknown : unknowns_) {
      if (unknown == 0) unknown = static_cast<int>(count_++);
    }

    std::vector<std::size_t> cells(grid.cell_count());
    std::iota(cells.begin(), cells.end(), 0);
    const CellQuadrature quadrature = grid.quadrature(cells);
    std::vector<int> cell_unknowns;
    for (const std::size_t node : quadrature.node_numbers) cell_unknowns.push_back(unknowns_[node]);
    matrix_ = std::make_unique<SparseSolver>(count_);
    matrix_->add_cells(cell_unknowns, quadrature.laplace_matrices());
    matrix_->assemble_once();
  }

  void solve_in_place(std::span<double> values) override {
    std::vector<double> load(count_);
    for (std::size_t node = 0; node < values.size(); ++node) {
      if (unknowns_[node] >= 0) load[unknowns_[node]] = values[node];
    }
    const std::vector<double> solution = matrix_->solve(load);
    for (std::size_t node = 0; node < values.size(); ++node) {
      values[node] = unknowns_[node] >= 0 ? solution[unknowns_[node]] : 0;
    }
  }

 private:
  std::vector<int> unknowns_;
  std::size_t count_ = 0;
  std::unique_ptr<SparseSolver> matrix_;
};

}  // namespace

std::unique_ptr<LaplaceInverse> factorise_laplacian(const Discretisation& grid,
                                                    const FixedFaces& fixed) {
  return std::make_unique<FactorisedLaplacian>(grid, fixed);
}

}  // namespace fluxloop
