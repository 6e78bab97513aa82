#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fem/cell_quadrature.h"
#include "fem/sparse_solver.h"

namespace fluxloop::eddy_current {

/// The conductors' part of the A-phi equations. Given A', it finds the potential phi that makes
/// J = -sigma (A' + grad phi) free of divergence, and returns the load that this J puts on A.
/// Vectors here hold the conductors' nodes alone, as [component][node]. Each rank may have a piece,
/// as for a SparseSolver; then the constructor and all that involves phi are collective.
class Conductors {
 public:
  struct Currents {
    std::vector<double> potential;  ///< phi, at each node.
    std::vector<double> load;       ///< The integrals of J times each shape function.
  };

  /// In the space's numbers for the nodes.
  struct Layout {
    CellQuadrature quadrature;             ///< Of the conductors, one after the other.
    std::vector<std::size_t> region_ends;  ///< Where the cells of each end.
    std::vector<std::vector<std::size_t>> terminals;
    std::vector<std::size_t> ground;  ///< Where phi is zero, on a terminal too.
    /// They may bear a load, and count as the conductors'.
    std::vector<std::size_t> further_nodes;
    World ranks = World::alone();
    LinearMethod method;  ///< For phi.
    PieceNodes nodes;     ///< Of the space; none for a factorisation.
  };

  explicit Conductors(Layout layout);

  /// The space's number for each of the conductors' nodes, increasing.
  [[nodiscard]] std::span<const std::size_t> nodes() const { return nodes_; }

  /// `conductivities` are by region.
  void set_conductivities(std::span<const double> conductivities);

  /// The currents when A changes at `rate` and those given, if any, enter through the terminals.
  [[nodiscard]] Currents currents(std::span<const double> rate, std::span<const double> entering);
  /// The sum of each current times its terminal's potential.
  [[nodiscard]] double power(std::span<const double> potential,
                             std::span<const double> entering) const;
  /// The load of a current density of magnitude 1 that flows as the eddy currents under `rate` do.
  [[nodiscard]] std::vector<double> stranded_load(std::span<const double> rate);

  /// A vector field at the Gauss points times the roots of their weights, so that the inner product
  /// of two is the integral of theirs.
  [[nodiscard]] std::vector<double> samples(std::span<const double> field);
  /// Likewise of the gradient of a potential.
  [[nodiscard]] std::vector<double> gradient_samples(std::span<const double> potential);
  /// Where the samples of each conductor start, and where the last one's end.
  [[nodiscard]] std::span<const std::size_t> sample_offsets() const { return sample_offsets_; }

 private:
  [[nodiscard]] std::vector<double> weighted_samples() const;
  /// Returns the terminal of each of the first unknowns.
  std::vector<std::size_t> number_potentials(const Layout& layout);
  void make_conductance(const Layout& layout, std::span<const std::size_t> terminals);
  /// Adds the gradient that balances the field at the points, and returns its potential.
  std::vector<double> balance(std::span<const double> entering);
  /// The vector field's values at the quadrature points, as [component][cell][point].
  void interpolate(std::span<const double> field);
  [[nodiscard]] std::vector<double> divergence_load();
  void add_gradient(std::span<const double> potential);
  [[nodiscard]] std::vector<double> current_load();

  World ranks_;
  std::vector<int> cell_regions_;
  std::vector<std::size_t> sample_offsets_{0};
  std::vector<std::size_t> terminal_nodes_;  ///< One of each.
  /// This rank's share in each terminal: 0 if it is grounded or has no node here.
  std::vector<double> terminal_shares_;
  std::vector<double> conductivities_;
  CellQuadrature quadrature_;  ///< Its node numbers count the conductors' nodes.
  std::vector<std::size_t> nodes_;
  /// The unknown of phi at each node: -1 on the ground, and one for all of a terminal.
  std::vector<int> unknowns_;
  std::size_t unknown_count_ = 0;
  std::unique_ptr<SparseSolver> conductance_;
  std::vector<double> conducting_weights_;  ///< sigma times each quadrature weight.

  std::vector<double> at_nodes_;   ///< Scratch, as [component][cell][node].
  std::vector<double> at_points_;  ///< Scratch, as [component][cell][point].
  std::vector<double> reference_;  ///< Scratch, as [cell][point][reference direction].
};

}  // namespace fluxloop::eddy_current
