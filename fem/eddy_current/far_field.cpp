// A block is halved until each part is no longer than it is far from the point. A few current
// elements then stand for the part, the fewer the farther it is.
#include "fem/eddy_current/far_field.h"

#include <map>

#include "core/vector_clones.h"
#include "fem/eddy_current/block_currents.h"
#include "meshes/blocks.h"

namespace fluxloop::eddy_current {
namespace {

using Eigen::Index;
using Elements = BlockCurrents::Elements;

constexpr double interpolation_error = 2e-4;
constexpr int most_doublings = 4;
constexpr std::size_t batch_size = 16;

/// Enough to interpolate 1/r along a side, from a distance. The error falls as the powers of the
/// largest Bernstein ellipse that leaves out the point.
std::size_t elements_along(double side, double distance) {
  const double count = -std::log(interpolation_error) / std::asinh(2 * distance / side);
  return std::max<std::size_t>(3, static_cast<std::size_t>(std::ceil(count)));
}

/// Adds the field at a point of a unit current along each axis at each element, times the signs of
/// those currents. `rows` are [component of the field][component of the current][element].
FLUXLOOP_VECTOR_CLONES void add_kernel(FarField field, bool planar, const Elements& elements,
                                       const Point& point, const Vector3& flips,
                                       const Vector3& signs, double* __restrict rows) {
  const std::size_t size = elements.places[0].size();
  const auto entry = [&](std::size_t of_field, std::size_t of_current, std::size_t i) -> double& {
    return rows[(3 * of_field + of_current) * size + i];
  };
  const auto arm = [&](std::size_t axis, std::size_t i) {
    return point[axis] - flips[axis] * elements.places[axis][i];
  };
  for (std::size_t i = 0; planar && i < size; ++i) {
    const double square = arm(0, i) * arm(0, i) + arm(1, i) * arm(1, i);
    if (field == FarField::vector_potential) {
      entry(2, 2, i) -= signs[2] * std::log(square);
    } else {
      entry(0, 2, i) -= 2 * signs[2] * arm(1, i) / square;
      entry(1, 2, i) += 2 * signs[2] * arm(0, i) / square;
    }
  }
  for (std::size_t i = 0; !planar && field == FarField::vector_potential && i < size; ++i) {
    const double inverse = 1 / norm({arm(0, i), arm(1, i), arm(2, i)});
    for (std::size_t axis = 0; axis < 3; ++axis) entry(axis, axis, i) += signs[axis] * inverse;
  }
  if (planar || field == FarField::vector_potential) return;
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) {
    const double x = arm(0, i);
    const double y = arm(1, i);
    const double z = arm(2, i);
    const double square = x * x + y * y + z * z;
    const double weight = 1 / (square * std::sqrt(square));
    entry(0, 1, i) += signs[1] * z * weight;
    entry(0, 2, i) -= signs[2] * y * weight;
    entry(1, 2, i) += signs[2] * x * weight;
    entry(1, 0, i) -= signs[0] * z * weight;
    entry(2, 0, i) += signs[0] * y * weight;
    entry(2, 1, i) -= signs[1] * x * weight;
  }
}

class FarSum {
 public:
  FarSum(const NodalModes& modes, FarField field, std::span<const Point> points,
         Eigen::MatrixXd& out)
      : unfolding_(modes.unfolding),
        images_(images_of(unfolding_)),
        currents_(modes, images_),
        field_(field),
        points_(points),
        out_(&out) {}

  /// Adds the field of a part of a block at some of the points.
  void add(std::size_t block, const Box& part, std::span<const Index> chosen) const {
    const auto sides = Vector3{part.size(0), part.size(1), is_planar() ? 0 : part.size(2)};
    const auto longest = static_cast<std::size_t>(std::ranges::max_element(sides) - sides.begin());
    std::map<int, std::vector<Index>> by_doublings;
    std::vector<Index> near;
    for (const Index i : chosen) {
      // An image is never nearer to a point than its original is.
      const double remoteness = part.distance(fold(points_[i], images_).point) / sides[longest];
      (remoteness < 1 ? near : by_doublings[std::min(std::ilogb(remoteness), most_doublings)])
          .push_back(i);
    }
    for (const auto& [doublings, far] : by_doublings) {
      std::array<std::size_t, 3> counts{1, 1, 1};
      for (std::size_t axis = 0; axis < unfolding_.dimension; ++axis)
        counts[axis] = elements_along(sides[axis], std::ldexp(sides[longest], doublings));
      add(currents_.lump(block, part, counts), far);
    }
    if (near.empty()) return;
    std::array halves{part, part};
    halves[0].high[longest] = halves[1].low[longest] = part.centre()[longest];
    for (const Box& half : halves) add(block, half, near);
  }

 private:
  /// The plane of the terminals is a perfect conductor, and so one more mirror.
  static Mirrors images_of(const Unfolding& unfolding) {
    Mirrors mirrors = unfolding.mirrors;
    if (unfolding.dimension == 3) mirrors[0] = Mirror::flux_parallel;
    return mirrors;
  }

  [[nodiscard]] bool is_planar() const { return unfolding_.dimension == 2; }

  void add(const Elements& elements, std::span<const Index> chosen) const {
    static const std::vector<Point> octants = grid_points({{{1, -1}, {1, -1}, {1, -1}}});
    const std::size_t width = 3 * elements.places[0].size();
    const double factor = mu0 / (4 * std::numbers::pi * unfolding_.depth);
    std::vector<double> kernels;
    PaddedMatrix<double> fields(3 * batch_size, elements.currents.columns());
    for (std::size_t start = 0; start < chosen.size(); start += batch_size) {
      const auto batch = chosen.subspan(start, std::min(batch_size, chosen.size() - start));
      kernels.assign(3 * batch.size() * width, 0);
      for (const Vector3& flips : octants) {
        const Folded image = fold(flips, images_);
        for (std::size_t i = 0; image.point == Point{1, 1, 1} && i < batch.size(); ++i) {
          add_kernel(field_, is_planar(), elements, fold(points_[batch[i]], images_).point, flips,
                     image.current_signs, &kernels[3 * i * width]);
        }
      }
      multiply(MatrixView<const double>{kernels.data(), 3 * batch.size(), width}, elements.currents,
               fields);
      for (std::size_t i = 0; i < 3 * batch.size(); ++i) {
        const Folded at = fold(points_[batch[i / 3]], images_);
        const Vector3& signs = field_ == FarField::flux_density ? at.flux_signs : at.current_signs;
        out_->col(3 * batch[i / 3] + static_cast<Index>(i % 3)) +=
            factor * signs[i % 3] * Eigen::VectorXd::Map(fields.row(i), out_->rows());
      }
    }
  }

  Unfolding unfolding_;
  Mirrors images_;
  BlockCurrents currents_;
  FarField field_;
  std::span<const Point> points_;
  Eigen::MatrixXd* out_;
};

}  // namespace

void put_far_field(const NodalModes& modes, FarField field, std::span<const Point> points,
                   std::span<const Index> chosen, Eigen::MatrixXd& out) {
  if (chosen.empty()) return;
  for (const Index i : chosen) out.middleCols<3>(3 * i).setZero();
  const FarSum sum(modes, field, points, out);
  for (std::size_t block = 0; const auto& own : modes.unfolding.blocks->layout().blocks)
    sum.add(block++, own.box, chosen);
}

}  // namespace fluxloop::eddy_current
