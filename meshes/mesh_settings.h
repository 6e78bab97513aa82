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

/// A device as it would be if its mesh file were in metres.
struct DeviceInMetres {
  double size = 0;  ///< The diagonal of the box around all but the air.
  bool has_metal = false;
  double solid_metal = 0;  ///< In m3.
  std::string oddity;      ///< What its physics finds absurd about it, if anything.
};

/// Whether the study names a mesh file and no unit, and a device of this size, in m, could be a
/// small one drawn in a smaller unit.
[[nodiscard]] bool may_lack_unit(const Section& study, double size);

/// Throws InputError, naming mesh.unit, if such a device or its probes are implausible.
void require_plausible_unit(const Section& study, const DeviceInMetres& device);

/// The volume of a part's cells, in the mesh's unit; zero for a surface.
[[nodiscard]] double volume_of(const Mesh& mesh, const Part& part);

/// The names of the groups, for a message.
[[nodiscard]] std::string list_groups(const Mesh& mesh);

/// Whether a part's group has an entry under `materials`, which only a surface or the air may lack.
/// `example` is an entry's content, for the message.
[[nodiscard]] bool has_material(const Section& materials, const Mesh& mesh, const Part& part,
                                std::string_view example);

}  // namespace fluxloop
