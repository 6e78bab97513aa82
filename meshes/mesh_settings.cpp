#include "meshes/mesh_settings.h"

#include "core/error.h"
#include "core/probes.h"
#include "core/text.h"
#include "core/units.h"
#include "meshes/msh_file.h"
#include "meshes/topology.h"

namespace fluxloop {
namespace {

/// In m. Anything smaller would be under 2 mm across if it were drawn in mm.
constexpr double smallest_doubtful = 2;
/// In m and m3: beyond the largest ships, and some ten thousand tonnes.
constexpr double largest_metal_device = 600;
constexpr double most_solid_metal = 2000;
/// Of the device's size. Probes within ten sizes of a device that is drawn in mm are this close.
constexpr double huddle = 0.01;

/// How far from the origin the farthest probe lies, in m.
double reach_of_probes(const Section& study) {
  const Node* probes = study.peek("probes");
  if (probes == nullptr) return 0;
  double reach = 0;
  Reading reading{.files = &study.files()};
  Section::read({.kind = Node::Kind::map, .children = {*probes}}, reading, [&](Section& top) {
    const auto all = read_probes(top, 3);
    for (const Point& point : all->points) reach = std::max(reach, norm(point));
  });
  return reach;
}

std::string find_oddity(const Section& study, const DeviceInMetres& device) {
  if (!device.oddity.empty()) return device.oddity;
  if (device.has_metal && device.size > largest_metal_device) return "made of metal";
  if (device.solid_metal > most_solid_metal)
    return fmt::format("with {:.0f} m3 of solid metal", device.solid_metal);
  if (const double reach = reach_of_probes(study); reach > 0 && reach < huddle * device.size)
    return fmt::format("with every probe within {:.3g} mm of the origin", 1e3 * reach);
  return "";
}

}  // namespace

MeshFile read_mesh_file(Section& section, std::string_view doc) {
  if (section.peek("builtin") != nullptr)
    section.fail("builtin", "give this or mesh.file, not both.");
  std::filesystem::path file;
  std::string unit = "m";
  section.add("file", file, {.doc = doc});
  section.add("unit", unit,
              {.choices = {"m", "km", "cm", "mm", "um", "in", "ft"},
               .doc = "Of the file's coordinates. It must be given where metres are implausible."});
  section.depend_on("file", file);
  return {section.files().get<Mesh>("mesh\n" + file.string(),
                                    [&] { return read_msh(file, section.files().bytes(file)); }),
          unit_size(unit, "m").value().to_si(1)};
}

bool may_lack_unit(const Section& study, double size) {
  const Node* mesh = study.peek("mesh");
  return size > smallest_doubtful && mesh->find("file") != nullptr && mesh->find("unit") == nullptr;
}

void require_plausible_unit(const Section& study, const DeviceInMetres& device) {
  const std::string oddity = find_oddity(study, device);
  if (oddity.empty()) return;
  study.fail("mesh.unit",
             fmt::format("none is given, and metres are implausible: the device would be {:.4g} m "
                         "across, {}. Add the unit of the file's coordinates, such as unit: mm; or "
                         "unit: m, if that is right.",
                         device.size, oddity));
}

double volume_of(const Mesh& mesh, const Part& part) {
  double sum = 0;
  for (std::size_t i = 0; !part.is_surface() && i < part.size(); ++i) {
    for (const std::vector<int>& simplex : info(part.shape).simplices) {
      const auto at = [&](std::size_t corner) { return mesh.nodes[part.cell(i)[simplex[corner]]]; };
      sum += std::abs(signed_volume(at(0), at(1), at(2), at(3))) / 6;
    }
  }
  return sum;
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
