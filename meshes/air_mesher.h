#pragma once

#include "meshes/mesh.h"

namespace fluxloop {

/// The surfaces of a mesh, as triangles, within a ball of tetrahedra named "air" that Gmsh makes.
/// `refinement` divides the rate at which those grow with the distance from the surfaces.
/// Throws InputError if the surfaces cross or overlap.
[[nodiscard]] Mesh with_air(const Mesh& plating, double refinement);

}  // namespace fluxloop
