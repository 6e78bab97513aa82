#pragma once

#include "core/product.h"
#include "fem/eddy_current/mode_fields.h"

namespace fluxloop::eddy_current {

/// The current density of each mode in the blocks of a built-in device, which is the load at each
/// node over the volume that the node stands for.
class BlockCurrents {
 public:
  /// Current elements on a grid of Gauss points, with x running fastest.
  struct Elements {
    std::array<std::vector<double>, 3> places;  ///< By component.
    PaddedMatrix<double> currents;              ///< In A m, as [component][element][mode].
  };

  /// B and A have the symmetry of `mirrors`, on which an odd component of the current vanishes.
  BlockCurrents(const NodalModes& modes, const Mirrors& mirrors);

  /// So many elements along each axis, with the same moments as the currents in a part of the block
  /// of this index.
  [[nodiscard]] Elements lump(std::size_t index, const Box& part,
                              const std::array<std::size_t, 3>& counts) const;

 private:
  struct Block {
    std::array<std::size_t, 3> first{};  ///< Its nodes along each axis.
    std::array<std::size_t, 3> count{};
    Eigen::MatrixXd densities;  ///< A column of [component][mode] for each node.
  };

  const GridSpace* grid_;
  std::vector<Block> blocks_;
};

}  // namespace fluxloop::eddy_current
