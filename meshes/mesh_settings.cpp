#include "meshes/mesh_settings.h"

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "meshes/msh_file.h"

namespace fluxloop {

MeshFile read_mesh_file(Section& section, std::string_view doc) {
  if (section.peek("builtin") != nullptr)
    section.fail("builtin", "give this or mesh.file, not both.");
  std::filesystem::path file;
  std::string unit = "m";
  section.add("file", file, {.doc = doc});
  section.add(
      "unit", unit,
      {.choices = {"m", "km", "cm", "mm", "um", "in", "ft"}, .doc = "Of the file's coordinates."});
  section.depend_on("file", file);
  return {section.files().get<Mesh>("mesh\n" + file.string(),
                                    [&] { return read_msh(file, section.files().bytes(file)); }),
          unit_size(unit, "m").value().to_si(1)};
}

std::string list_groups(const Mesh& mesh) {
  std::vector<std::string> names;
  for (const Part& part : mesh.parts) {
    if (!part.name.empty() && std::ranges::count(names, part.name) == 0) names.push_back(part.name);
  }
  return join(names);
}

bool has_material(const Section& materials, const Mesh& mesh, const Part& part,
                  std::string_view example) {
  if (!part.name.empty() && materials.peek(part.name) != nullptr) return true;
  if (part.is_surface() || equal_ignoring_case(part.name, "air")) return false;
  if (part.name.empty()) {
    throw InputError(
        "{}: some volumes are in no named group. Add them to a Physical Volume(\"name\"); a number "
        "is not enough.",
        mesh.source);
  }
  throw InputError(
      "{0}: volume \"{1}\" has no entry under materials. Add {1}: {{{2}}}. The mesh has: {3}.",
      mesh.source, part.name, example, list_groups(mesh));
}

}  // namespace fluxloop
