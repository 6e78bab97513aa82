#pragma once

#include <string>
#include <string_view>

#include "meshes/mesh.h"

namespace fluxloop {

/// Reads the surfaces and volumes of a Gmsh file: MSH 2.2 or 4.1, text or binary, of first or
/// second order. Cells in no named group go to a part without a name. Every fault is an InputError.
///
/// Gmsh's own reader is not used, because it runs as a script whatever it does not recognise, and
/// because `check` and a surrogate must not need Gmsh.
[[nodiscard]] Mesh read_msh(const std::string& source, std::string_view bytes);

}  // namespace fluxloop
