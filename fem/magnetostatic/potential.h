#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/vectors.h"
#include "fem/magnetostatic/dipole_tree.h"
#include "fem/magnetostatic/layout.h"
#include "fem/magnetostatic/plating.h"
#include "fem/magnetostatic/shell_slopes.h"
#include "fem/quadratic_element.h"

namespace fluxloop::magnetostatic {

/// The response of the steel to some sources. Lengths are in the mesh's unit and fields in T.
struct Response {
  std::vector<double> potential;  ///< At the nodes. The signature in the air is minus its gradient.
  DipoleTree::Moments moments;    ///< The magnetisation, integrated into dipoles.
  std::vector<DoubleLayer> layers;  ///< Its part across each cell of the shells; empty if none.
};

/// Finds the reduced scalar potential, from div(M - grad phi) = 0 with M = chi (B0 - grad phi) +
/// Br. A shell adds the same terms along its surface, times its thickness, and the double
/// layers of `Plating`.
///
/// Space is unbounded: on the mesh's boundary phi is made equal to the potential of M itself.
///
/// Each rank may have a piece of the mesh. Making it, and setting and responding, are then
/// collective.
class PotentialSolver {
 public:
  struct Cell {
    const Part* part;
    std::size_t index;
    int region;
    std::size_t layer = 0;  ///< Of a shell: its place among the plating's cells.

    [[nodiscard]] std::span<const std::size_t> nodes() const { return part->cell(index); }
  };

  PotentialSolver(World ranks, SteelLayout layout);

  void set_coefficients(const Coefficients& coefficients);
  /// The response to 1 T along an axis: of the applied field if `region` is 0, and otherwise of
  /// that region's remanence, times its thickness. The first term leaves out the double layers,
  /// and the second is what they add, which is empty without shells.
  [[nodiscard]] std::array<Response, 2> respond(int region, std::size_t axis) const;
  /// The response to the magnetisation drives[region] * grad(driver), with no double layers.
  [[nodiscard]] Response respond(std::span<const double> drives,
                                 std::span<const double> driver) const;
  /// To the sources of a problem. The response to each is kept while the coefficients stay.
  [[nodiscard]] Response respond_to(std::span<const double> sources);

  /// One coordinate of each node, whose gradient is a uniform field that the elements hold exactly.
  [[nodiscard]] std::vector<double> coordinate(std::size_t axis) const;
  /// At each dipole.
  [[nodiscard]] std::vector<Vector3> gradient_in_steel(std::span<const double> field) const;
  [[nodiscard]] std::vector<double> weights_in_steel() const;
  /// Along the normal of each cell of the plating, as [cell][side].
  [[nodiscard]] std::vector<double> slopes_across(std::span<const double> field) const {
    return slopes_.of(field);
  }
  [[nodiscard]] const Plating& plating() const { return plating_; }

  [[nodiscard]] int most_iterations() const { return matrix_->most_iterations(); }
  [[nodiscard]] const World& ranks() const { return ranks_; }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] int region_of_part(std::size_t part) const { return blocks_[part].region; }
  /// There is one at each Gauss point of the steel, and it reaches as far as its cell is long.
  [[nodiscard]] const DipoleTree& dipoles() const { return *dipoles_; }
  [[nodiscard]] const Cell& cell_of(std::size_t dipole) const {
    return steel_cells_[owners_[dipole]];
  }

 private:
  struct Block {
    const Part* part;
    int region;
    bool steel;
    CellQuadrature quadrature;  ///< Kept for steel only.
    std::vector<double> matrices;
  };

  /// The steps that have been tried on the boundary, each with what it gains there.
  struct Search {
    std::vector<std::pair<Response, std::vector<double>>> directions;
    double goal = 0;
  };

  void place_dipoles(BoxTree tree);
  void add_to_plating(const Block& block, std::size_t cell);
  /// Adds the block's matrix times `field`, times `factor`, to the load on the unknowns.
  void add_load(const Block& block, double factor, std::span<const double> field,
                std::vector<double>& load) const;
  /// The solution with the given values on the boundary, and with the magnetisation
  /// drives[region] * grad(driver) and `across`, besides that which it induces along the shells and
  /// in the solids.
  [[nodiscard]] Response solve(std::span<const double> boundary_values,
                               std::span<const double> drives, std::span<const double> driver,
                               const Plating::Magnetisation* across = nullptr) const;
  /// Brings the boundary of such a solution to the potential of its magnetisation.
  [[nodiscard]] Response settle(Response response, Search& search) const;
  [[nodiscard]] std::pair<Response, std::vector<double>> new_direction(
      const std::vector<double>& residual, const Search& search) const;
  [[nodiscard]] std::vector<double> boundary_potential(const Response& response) const;

  World ranks_;
  Mesh mesh_;
  Point origin_;
  std::vector<Block> blocks_;
  std::vector<int> unknowns_;  ///< For each node; negative on the boundary.
  std::size_t unknown_count_ = 0;
  Outline boundary_;
  ShellSlopes slopes_;
  std::unique_ptr<SparseSolver> matrix_;
  std::unique_ptr<DipoleTree> dipoles_;
  Plating plating_;
  Coefficients coefficients_;
  std::map<std::size_t, Response> units_;
  std::vector<Cell> steel_cells_;
  std::vector<std::size_t> owners_;
};

/// a += factor * b
using fluxloop::add_scaled;
void add_scaled(Response& a, double factor, const Response& b);

}  // namespace fluxloop::magnetostatic
