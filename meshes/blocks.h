#pragma once

#include <functional>
#include <memory>

#include "core/settings.h"
#include "core/tiled_geometry.h"

namespace fluxloop {

/// A device made of boxes, described on the positive side of its mirrors.
struct BlockLayout {
  struct Block {
    Box box;
    int region = 0;
  };

  /// Its upper faces are walls, but where they lie at infinity. A `BlockGeometry` draws those in to
  /// where its finite cells end.
  Box air;
  Mirrors mirrors{};
  std::vector<std::string> regions;  ///< The first is the air.
  std::vector<Block> blocks;
  /// The face on the air box through which the current enters. It leaves through the conductors'
  /// faces on the flux-parallel mirrors.
  Box terminal;
  /// Holds the current's path. Conductors outside it carry only weak eddy currents.
  Box circuit;
  /// A cross-section is solved as one layer of cells along z, which the current crosses from the
  /// terminal at z = 0 to the far face. Its fields do not change along z, so that is exact.
  bool planar = false;
  /// Of further circuits, each of which carries the same current.
  std::vector<Box> further_terminals;

  /// The copies of the meshed part that the mirrors of one kind make. Those of flux-normal mirrors
  /// carry the current side by side, and those of flux-parallel ones in turn.
  [[nodiscard]] double copies(Mirror kind) const {
    return std::exp2(std::ranges::count(mirrors, kind));
  }
  /// The side of a square with the terminal's area, in m.
  [[nodiscard]] double section() const {
    const auto [flat, shorter, longer] = terminal.axes_by_size();
    return std::sqrt(terminal.size(shorter) * terminal.size(longer));
  }
  /// The length along z that the totals of a cross-section are divided by, in m; otherwise 1.
  [[nodiscard]] double depth() const { return planar ? air.size(2) : 1; }
};

class BlockGeometry final : public TiledGeometry {
 public:
  explicit BlockGeometry(BlockLayout layout);

  [[nodiscard]] const BlockLayout& layout() const { return layout_; }
  /// The positions along an axis of the blocks' faces, apart from those on the air box.
  [[nodiscard]] const std::vector<double>& faces(std::size_t axis) const { return faces_[axis]; }

  /// Whether space goes on for ever along each axis, beyond the layout's air.
  [[nodiscard]] const std::array<bool, 3>& unbounded() const { return unbounded_; }
  /// Whether there is no wall but the plane of the terminals.
  [[nodiscard]] bool is_open() const;
  /// In open space, whether a point on the positive side lies so far from the blocks that its field
  /// is summed from their currents.
  [[nodiscard]] bool is_far(const Point& folded) const;
  /// Around the blocks, on the positive side.
  [[nodiscard]] const Box& extent() const { return extent_; }

  [[nodiscard]] std::size_t dimension() const override { return layout_.planar ? 2 : 3; }
  [[nodiscard]] Box domain() const override { return domain_; }
  [[nodiscard]] Box surroundings() const override { return surroundings_; }
  [[nodiscard]] Mirrors mirrors() const override { return layout_.mirrors; }
  [[nodiscard]] std::vector<std::string> regions() const override { return layout_.regions; }
  [[nodiscard]] int region_at(const Point& point) const override;
  [[nodiscard]] double volume(int region) const override;
  [[nodiscard]] Point draw_near_material(Random& random, double spread) const override;
  [[nodiscard]] std::size_t feature_count() const override;
  void write_features(const FoldedTile& tile, double length, float* features) const override;
  void write_edge_distances(const FoldedTile& tile, double* distances) const override;

 private:
  /// Ends the finite cells and the domain along each axis that has no wall.
  void bound_air();
  [[nodiscard]] Box unfolded(Box box) const;

  BlockLayout layout_;
  std::array<std::vector<double>, 3> faces_;
  std::array<bool, 3> unbounded_{};
  Box extent_;
  double near_field_ = 0;  ///< How far it reaches from the blocks.
  Box domain_;
  Box surroundings_;
  std::vector<Box>
      extended_;  ///< The blocks, run on past the air box and the mirrors, which are no interfaces.
};

/// Registered under the name that `mesh.builtin` takes.
struct BuiltinBlocks {
  /// Declares the dimensions in the `mesh` section.
  std::function<BlockLayout(Section& mesh)> read;
};

}  // namespace fluxloop
