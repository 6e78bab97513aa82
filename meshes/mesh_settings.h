#pragma once

#include <memory>

#include "core/settings.h"
#include "meshes/mesh.h"

namespace fluxloop {

struct MeshFile {
  std::shared_ptr<const Mesh> mesh;
  double unit = 1;  ///< Of its coordinates, in m.
};

/// Declares `file` and `unit` in the `mesh` section, and reads the file.
[[nodiscard]] MeshFile read_mesh_file(Section& section, std::string_view doc);

/// The names of the groups, for a message.
[[nodiscard]] std::string list_groups(const Mesh& mesh);

/// Whether a part's group has an entry under `materials`, which only a surface or the air may lack.
/// `example` is an entry's content, for the message.
[[nodiscard]] bool has_material(const Section& materials, const Mesh& mesh, const Part& part,
                                std::string_view example);

}  // namespace fluxloop
