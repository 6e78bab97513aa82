#pragma once

#include "fem/magnetostatic/shell_sides.h"
#include "parallel/world.h"

namespace fluxloop::magnetostatic {

/// The linear map from a potential at the nodes to its slope on each side of the shells, on one
/// rank's piece of the mesh. Both directions are collective.
class ShellSlopes {
 public:
  ShellSlopes(World ranks, ShellSides shells);

  [[nodiscard]] const std::vector<ShellSide>& sides() const { return shells_.sides; }
  /// Takes the fluxes of the sectors from the Laplace matrices of the mesh's part of this index.
  void add_part(std::size_t index, const Part& part, std::span<const double> matrices);

  [[nodiscard]] std::vector<double> of(std::span<const double> potential) const;
  /// The transpose: the load at each of so many nodes from a dipole along the normal at each side.
  [[nodiscard]] std::vector<double> load_of(std::span<const double> moments,
                                            std::size_t nodes) const;

 private:
  /// A node's weight in the mean slope out of a sector that the sides' own gradients miss.
  struct Term {
    int sector;
    std::uint32_t node;
    double weight;
  };

  void add_term(int sector, std::size_t node, double weight);

  World ranks_;
  ShellSides shells_;
  std::vector<Term> terms_;
};

}  // namespace fluxloop::magnetostatic
