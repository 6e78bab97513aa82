#include "surrogate/signature/cnn.h"

#include <cmath>

#include "core/registry.h"
#include "surrogate/signature/dipole_grid.h"
#include "surrogate/signature/model.h"

namespace fluxloop::signature {
namespace {

const Registration loader("cnn", loader_of<Cnn>());

}  // namespace

Cnn::Cnn(const hdf5::Object& group)
    : dipoles(read_points(group, "position_m")),
      side(group.integer("kernel")),
      input_scale(group.read("input_scale", 1)[0]),
      output_scale(group.read("output_scale_T", 1)[0]),
      kernels(group, "kernels"),
      dense(group, "dense") {
  if (kernels.rows != side * side * dipoles.size() || dense.rows != 9 * kernels.columns ||
      dense.columns != 3)
    group.fail();
}

void Cnn::save(const hdf5::Object& group) const {
  write_points(group, "position_m", dipoles);
  group.set("kernel", static_cast<int>(side));
  group.write("input_scale", {&input_scale, 1});
  group.write("output_scale_T", {&output_scale, 1});
  kernels.save(group, "kernels");
  dense.save(group, "dense");
}

Matrix Cnn::patches(std::span<const Point> points) const {
  const Matrix fields = dipole_fields(dipoles, points);
  const std::size_t count = dipoles.size();
  Matrix result(9 * points.size(), side * side * count);
  for (std::size_t row = 0; row < result.rows; ++row) {
    for (std::size_t tap = 0; tap < side * side; ++tap) {
      // A tap before the image's edge wraps around to a large index, and stays zero too.
      const std::size_t i = row / 3 % 3 + tap / side - (side - 1) / 2;
      const std::size_t j = row % 3 + tap % side - (side - 1) / 2;
      for (std::size_t k = 0; i < 3 && j < 3 && k < count; ++k) {
        result(row, tap * count + k) = input_scale * fields(row / 9 * 3 + i, j * count + k);
      }
    }
  }
  return result;
}

std::vector<double> Cnn::predict(std::span<const Point> points) const {
  std::vector<double> flux(3 * points.size());
  in_runs(points, [&](std::size_t first, std::span<const Point> some) {
    Matrix hidden = product(patches(some).view(), kernels.view());
    for (double& value : hidden.values) value = output_scale * std::tanh(value);
    multiply(MatrixView{hidden.values.data(), some.size(), dense.rows}, dense.view(),
             MatrixView<double>{&flux[3 * first], some.size(), 3});
  });
  return flux;
}

}  // namespace fluxloop::signature
