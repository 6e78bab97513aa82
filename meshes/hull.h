#pragma once

#include <memory>

#include "core/settings.h"
#include "meshes/mesh.h"

namespace fluxloop {

/// Declares the dimensions of the built-in hull in the `mesh` section, and returns its mesh, in m,
/// with the surface "hull" in "air". It is a cylinder along x, closed by half an ellipsoid at each
/// end.
[[nodiscard]] std::shared_ptr<const Mesh> read_hull(Section& mesh, double refinement);

}  // namespace fluxloop
