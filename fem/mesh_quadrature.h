#pragma once

#include "fem/cell_quadrature.h"
#include "meshes/mesh_space.h"

namespace fluxloop {

/// By deal.II's rule that is exact for the product of two shape functions on a straight cell.
[[nodiscard]] CellQuadrature mesh_quadrature(const MeshSpace& space,
                                             std::span<const std::size_t> cells);

}  // namespace fluxloop
