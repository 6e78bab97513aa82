#pragma once

#include "meshes/volume_mesh.h"

namespace fluxloop {

/// The volume between a surface's flat faces and the smooth surface that they stand for, judged by
/// the small angles at which they meet. Curved faces and sharp edges add nothing.
[[nodiscard]] double volume_lost_to_facets(const VolumeMesh& mesh, std::span<const Side> surface);

}  // namespace fluxloop
