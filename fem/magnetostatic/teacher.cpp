#include "fem/magnetostatic/teacher.h"

#include "core/subspace.h"

namespace fluxloop::magnetostatic {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A snapshot has the norm 1. The solver's own iteration is good to about 1e-5.
constexpr double whole_tolerance = 5e-5;
constexpr double inner_tolerance = 5e-4;
/// The response to the double layers counts as this share of a snapshot at least, so that the basis
/// also serves a thicker plate of a weaker steel.
constexpr double least_share_across = 0.02;

/// At the dipoles, times the roots of their weights.
VectorXd weighted(const ReducedBasis& basis, std::span<const Vector3> values) {
  VectorXd column(3 * values.size());
  for (Index i = 0; i < column.size(); ++i) column[i] = basis.roots[i / 3] * values[i / 3][i % 3];
  return column;
}

/// The magnetisation drives[region] * grad(driver).
struct Magnetisation {
  std::vector<double> drives;
  std::vector<double> driver;

  [[nodiscard]] VectorXd column(const ReducedBasis& basis, const PotentialSolver& solver) const {
    std::vector<Vector3> values = solver.gradient_in_steel(driver);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = drives[static_cast<std::size_t>(basis.regions[i])] * values[i];
    return weighted(basis, values);
  }
};

/// A magnetisation, then the gradient of the potential that it makes, then its slopes across the
/// shells.
VectorXd snapshot(const ReducedBasis& basis, const PotentialSolver& solver,
                  const VectorXd& magnetisation, std::span<const double> potential) {
  const std::vector<double> slopes = solver.slopes_across(potential);
  VectorXd column(2 * magnetisation.size() + std::ssize(slopes));
  column << magnetisation, weighted(basis, solver.gradient_in_steel(potential)),
      VectorXd::Map(slopes.data(), std::ssize(slopes));
  return column;
}

double norm_of(const ReducedBasis& basis, std::span<const DoubleLayer> layers) {
  std::vector<Vector3> dipoles(basis.roots.size());
  basis.plating.add_dipoles(layers, dipoles);
  double sum = 0;
  for (std::size_t i = 0; i < dipoles.size(); ++i)
    sum += std::pow(norm(dipoles[i]) / basis.roots[i], 2);
  return std::sqrt(sum);
}

/// The responses to the unit sources at one set of coefficients.
struct Responses {
  Responses(const ReducedBasis& basis, PotentialSolver& solver, const Coefficients& coefficients) {
    const std::vector<double>& susceptibilities = coefficients.susceptibilities;
    std::vector<int> sources{0};
    for (int region = 1; region < std::ssize(susceptibilities); ++region) {
      if (std::ranges::count(basis.regions, region) > 0) sources.push_back(region);
    }
    // In a single region the applied field acts as a remanence does.
    if (sources.size() == 2) sources.erase(sources.begin());

    solver.set_coefficients(coefficients);
    std::vector<double> reactions;
    add_scaled(reactions, -1, susceptibilities);
    for (std::size_t i = 0; i < 3 * sources.size(); ++i) {
      const int source = sources[i / 3];
      Magnetisation driven{susceptibilities, solver.coordinate(i % 3)};
      for (int region = 0; source != 0 && region < std::ssize(susceptibilities); ++region)
        driven.drives[region] = region == source ? 1 : 0;
      const auto [along, across] = solver.respond(source, i % 3);
      const VectorXd magnetisation =
          driven.column(basis, solver) +
          Magnetisation{reactions, along.potential}.column(basis, solver);
      const double layers = norm_of(basis, across.layers);
      const double size = std::hypot(magnetisation.norm(), layers);
      if (size > 0)
        snapshots.emplace_back(snapshot(basis, solver, magnetisation, along.potential) / size);
      if (layers == 0) continue;
      Magnetisation& induced = by_layers.emplace_back(Magnetisation{reactions});
      add_scaled(induced.driver, std::max(1 / size, least_share_across / layers), across.potential);
    }
  }

  /// The solver must be set to empty space, which tells the potential of what the double layers
  /// induce from their own.
  [[nodiscard]] MatrixXd columns(const ReducedBasis& basis, const PotentialSolver& solver,
                                 Index rows) const {
    MatrixXd result(rows, snapshots.size() + by_layers.size());
    Index next = 0;
    for (const VectorXd& column : snapshots) result.col(next++) = column;
    for (const Magnetisation& induced : by_layers) {
      result.col(next++) = snapshot(basis, solver, induced.column(basis, solver),
                                    solver.respond(induced.drives, induced.driver).potential);
    }
    return result;
  }

  std::vector<VectorXd> snapshots;
  std::vector<Magnetisation> by_layers;
};

}  // namespace

ReducedBasis teach(ReducedBasis basis, PotentialSolver& solver, const Coefficients& coefficients) {
  // A basis that does not know its plating cannot be enlarged.
  if (basis.positions.empty() || basis.plating.cells != solver.plating().cells) {
    basis = {.positions = solver.dipoles().positions(),
             .reaches = solver.dipoles().reaches(),
             .plating = solver.plating()};
    for (const double weight : solver.weights_in_steel()) {
      basis.regions.push_back(solver.cell_of(basis.roots.size()).region);
      basis.roots.push_back(std::sqrt(weight));
    }
  }
  const Index length = 3 * std::ssize(basis.roots);
  const Index sides = std::ssize(basis.plating.shares);
  MatrixXd known(2 * length + sides, basis.modes.cols());
  if (known.cols() > 0) known << basis.modes, basis.gradients, basis.slopes;
  Subspace whole(std::move(known), length);

  std::vector<Responses> responses;
  for (const Anchors::Key& key :
       basis.anchors.add(susceptibility_key(coefficients.susceptibilities))) {
    Coefficients neighbour{{0}, coefficients.reluctivities};
    for (const double logarithm : key) neighbour.susceptibilities.push_back(std::exp(logarithm));
    responses.emplace_back(basis, solver, neighbour);
  }
  const std::vector<double> zeros(coefficients.susceptibilities.size());
  if (sides > 0) solver.set_coefficients({zeros, zeros});
  for (const Responses& some : responses) {
    const MatrixXd candidates = some.columns(basis, solver, 2 * length + sides);
    whole.absorb(candidates, whole_tolerance);
    Subspace inner = Subspace::padded(basis.inner, whole.size());
    if (&some == responses.data()) inner.absorb(whole.coordinates(candidates), inner_tolerance);
    basis.inner = inner.columns();
  }
  basis.modes = whole.columns().topRows(length);
  basis.gradients = whole.columns().middleRows(length, length);
  basis.slopes = whole.columns().bottomRows(sides);
  return basis;
}

}  // namespace fluxloop::magnetostatic
