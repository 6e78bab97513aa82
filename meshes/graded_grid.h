#pragma once

#include "core/grid_space.h"
#include "meshes/blocks.h"

namespace fluxloop {

/// The skin depth that such a grid resolves, which the thinnest block may make smaller.
[[nodiscard]] double resolved_depth(const BlockLayout& layout, double skin_depth);

/// A grid on the positive side of the mirrors whose lines hold every face of the blocks. Its cells
/// are smallest at those faces, where they resolve `skin_depth` and the thinnest block, and grow
/// with the distance from them. `refinement` divides every cell's size. Along an unbounded
/// axis, one more cell stands for all that lies beyond the layout's air.
[[nodiscard]] GridLines graded_grid(const BlockGeometry& geometry, double skin_depth,
                                    double refinement);

/// Lines along which to draw any geometry: even in its surroundings, and ever wider beyond.
[[nodiscard]] GridLines lines_around(const Geometry& geometry);

}  // namespace fluxloop
