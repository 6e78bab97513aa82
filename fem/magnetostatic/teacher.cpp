#include "fem/magnetostatic/teacher.h"

#include "core/subspace.h"

namespace fluxloop::magnetostatic {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

// A snapshot has the norm 1. The solver's own iteration is good to about 1e-5.
constexpr double whole_tolerance = 5e-5;
constexpr double inner_tolerance = 5e-4;

/// The responses to the unit sources, as columns of the magnetisation and then the gradient.
MatrixXd snapshots(const ReducedBasis& basis, const PotentialSolver& solver,
                   std::span<const double> susceptibilities) {
  const Index points = std::ssize(basis.roots);
  std::vector<int> sources{0};
  for (int region = 1; region < std::ssize(susceptibilities); ++region) {
    if (std::ranges::count(basis.regions, region) > 0) sources.push_back(region);
  }
  // In a single region the applied field acts as a remanence does.
  if (sources.size() == 2) sources.erase(sources.begin());

  MatrixXd columns(6 * points, 3 * sources.size());
  for (Index i = 0; i < columns.cols(); ++i) {
    const int source = sources[i / 3];
    const std::vector<Vector3> gradient =
        solver.gradient_in_steel(solver.respond(source, i % 3).potential);
    const std::vector<Vector3> uniform = solver.gradient_in_steel(solver.coordinate(i % 3));
    for (Index point = 0; point < points; ++point) {
      const auto region = static_cast<int>(basis.regions[point]);
      const double drive = source == 0 ? susceptibilities[region] : source == region ? 1 : 0;
      const Vector3 magnetisation =
          drive * uniform[point] - susceptibilities[region] * gradient[point];
      columns.block<3, 1>(3 * point, i) =
          basis.roots[point] * Eigen::Vector3d(magnetisation.data());
      columns.block<3, 1>(3 * (points + point), i) =
          basis.roots[point] * Eigen::Vector3d(gradient[point].data());
    }
    if (const double size = columns.col(i).head(3 * points).norm(); size > 0)
      columns.col(i) /= size;
  }
  return columns;
}

}  // namespace

ReducedBasis teach(ReducedBasis basis, PotentialSolver& solver,
                   std::span<const double> susceptibilities) {
  if (basis.positions.empty()) {
    basis.positions = solver.dipoles().positions();
    basis.reaches = solver.dipoles().reaches();
    for (const double weight : solver.weights_in_steel()) {
      basis.regions.push_back(solver.cell_of(basis.roots.size()).region);
      basis.roots.push_back(std::sqrt(weight));
    }
  }
  const Index length = 3 * std::ssize(basis.roots);
  MatrixXd known(2 * length, basis.modes.cols());
  if (known.cols() > 0) known << basis.modes, basis.gradients;
  Subspace whole(std::move(known), length);

  const Anchors::Key own = susceptibility_key(susceptibilities);
  for (const Anchors::Key& key : basis.anchors.add(own)) {
    std::vector<double> values{0};
    for (const double logarithm : key) values.push_back(std::exp(logarithm));
    solver.set_susceptibilities(values);
    const MatrixXd candidates = snapshots(basis, solver, values);
    whole.absorb(candidates, whole_tolerance);
    Subspace inner = Subspace::padded(basis.inner, whole.size());
    if (key == own) inner.absorb(whole.coordinates(candidates), inner_tolerance);
    basis.inner = inner.columns();
  }
  basis.modes = whole.columns().topRows(length);
  basis.gradients = whole.columns().bottomRows(length);
  return basis;
}

}  // namespace fluxloop::magnetostatic
