#include <algorithm>

#include "core/gemm.h"
#include "fem/laplace_inverse.h"

namespace fluxloop {
namespace {

/// On a tensor-product grid the Laplacian is Kx My Mz + Mx Ky Mz + Mx My Kz, a sum of Kronecker
/// products. The eigenfunctions of each axis make it diagonal.
class DiagonalisedLaplacian final : public LaplaceInverse {
 public:
  DiagonalisedLaplacian(const Discretisation& grid, const FixedFaces& fixed)
      : first_(grid.space().node_count()), second_(first_.size()) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      modes_[axis] = grid.modes_along(axis, fixed[axis]);
      axes_[axis] = {modes_[axis].vectors.data(), modes_[axis].eigenvalues.size(),
                     grid.space().nodes(axis)};
    }
    for (const double z : modes_[2].eigenvalues) {
      for (const double y : modes_[1].eigenvalues) {
        for (const double x : modes_[0].eigenvalues)
          inverse_eigenvalues_.push_back(1 / (x + y + z));
      }
    }
  }

  void solve_in_place(std::span<double> values) override {
    const auto [x, y, z] = axes_;
    // Loads sit in the conductors, so the planes beyond those add nothing to the transform.
    const auto [used_y, used_z] = loaded_extent(values);
    for (std::size_t k = 0; k < used_z; ++k) {
      const MatrixView along_x{first_.data(), used_y, x.rows};
      multiply(MatrixView{&values[k * y.columns * x.columns], used_y, x.columns}, x.t(), along_x);
      multiply(MatrixView{y.data, y.rows, used_y, y.stride}, along_x,
               MatrixView{&second_[k * y.rows * x.rows], y.rows, x.rows});
    }
    const std::size_t plane = y.rows * x.rows;
    const MatrixView spectrum{first_.data(), z.rows, plane};
    multiply(MatrixView{z.data, z.rows, used_z, z.stride},
             MatrixView{second_.data(), used_z, plane}, spectrum);

    for (std::size_t i = 0; i < inverse_eigenvalues_.size(); ++i)
      first_[i] *= inverse_eigenvalues_[i];

    multiply(z.t(), spectrum, MatrixView{second_.data(), z.columns, plane});
    for (std::size_t k = 0; k < z.columns; ++k) {
      multiply(y.t(), MatrixView{&second_[k * plane], y.rows, x.rows},
               MatrixView{&first_[k * y.columns * x.rows], y.columns, x.rows});
    }
    const std::size_t lines = z.columns * y.columns;
    multiply(MatrixView{first_.data(), lines, x.rows}, x,
             MatrixView{values.data(), lines, x.columns});
  }

 private:
  /// How many leading nodes along y and along z hold all that is not zero.
  [[nodiscard]] std::array<std::size_t, 2> loaded_extent(std::span<const double> values) const {
    const std::size_t length = axes_[0].columns;
    std::array<std::size_t, 2> extent{1, 1};
    for (std::size_t line = 0; line * length < values.size(); ++line) {
      if (std::ranges::any_of(values.subspan(line * length, length),
                              [](double v) { return v != 0; })) {
        extent = {std::max(extent[0], line % axes_[1].columns + 1), line / axes_[1].columns + 1};
      }
    }
    return extent;
  }

  std::array<AxisModes, 3> modes_;
  std::array<MatrixView<const double>, 3> axes_;  ///< Each is [mode][node].
  std::vector<double> inverse_eigenvalues_;
  std::vector<double> first_;
  std::vector<double> second_;
};

}  // namespace

std::unique_ptr<LaplaceInverse> diagonalise_laplacian(const Discretisation& grid,
                                                      const FixedFaces& fixed) {
  return std::make_unique<DiagonalisedLaplacian>(grid, fixed);
}

}  // namespace fluxloop
