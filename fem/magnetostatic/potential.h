#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "fem/magnetostatic/dipole_tree.h"
#include "fem/quadratic_element.h"
#include "fem/sparse_cholesky.h"
#include "meshes/steel.h"

namespace fluxloop::magnetostatic {

/// The response of the steel to some sources. Lengths are in the mesh's unit and fields in T.
struct Response {
  std::vector<double> potential;  ///< At the nodes. The signature in the air is minus its gradient.
  DipoleTree::Moments moments;    ///< The magnetisation, integrated into dipoles.
};

/// Finds the reduced scalar potential, from div(M - grad phi) = 0 with M = chi (B0 - grad phi) +
/// Br. A shell adds the same terms along its surface, times its thickness.
///
/// Space is unbounded: on the mesh's boundary phi is made equal to the potential of M itself.
class PotentialSolver {
 public:
  /// A point's cell, and the potential's gradient there.
  struct Local {
    int region = 0;
    Vector3 gradient{};
  };

  PotentialSolver(const SteelMesh& steel, double refinement);

  /// By region; for a shell, times its thickness.
  void set_susceptibilities(std::span<const double> susceptibilities);
  /// The response to 1 T along an axis: of the applied field if `region` is 0, and otherwise of
  /// that region's remanence, times its thickness.
  [[nodiscard]] Response respond(int region, std::size_t axis) const;

  [[nodiscard]] const DipoleTree& dipoles() const { return *dipoles_; }
  /// Nothing if the point lies in no cell.
  [[nodiscard]] std::optional<Local> locate(std::span<const double> potential,
                                            const Point& point) const;

 private:
  struct Block {
    const Part* part;
    int region;
    bool steel;
    CellQuadrature quadrature;  ///< Kept for steel only.
    std::vector<double> matrices;
  };

  void place_dipoles();
  /// Adds the block's matrix times `field`, times `factor`, to the load on the unknowns.
  void add_load(const Block& block, double factor, std::span<const double> field,
                std::vector<double>& load) const;
  /// The solution with the given values on the boundary, and with the magnetisation
  /// drives[region] * grad(driver) besides that which it induces itself.
  [[nodiscard]] Response solve(std::span<const double> boundary_values,
                               std::span<const double> drives,
                               std::span<const double> driver) const;
  [[nodiscard]] std::vector<double> boundary_potential(const Response& response) const;

  Mesh mesh_;
  std::map<Shape, QuadraticElement> elements_;
  std::vector<Block> blocks_;
  std::vector<int> unknowns_;  ///< For each node; negative on the boundary.
  std::size_t unknown_count_ = 0;
  std::vector<std::size_t> boundary_;
  std::unique_ptr<SparseCholesky> matrix_;
  std::unique_ptr<DipoleTree> dipoles_;
  std::vector<double> susceptibilities_;
  mutable std::vector<std::pair<const Block*, std::size_t>> cells_;
  mutable std::unique_ptr<BoxTree> cell_tree_;
};

/// a += factor * b
void add_scaled(std::vector<double>& a, double factor, std::span<const double> b);
void add_scaled(Response& a, double factor, const Response& b);

}  // namespace fluxloop::magnetostatic
