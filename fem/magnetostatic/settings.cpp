#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/registry.h"
#include "fem/magnetostatic/problem.h"
#include "meshes/hull.h"
#include "meshes/mesh_settings.h"

namespace fluxloop::magnetostatic {
namespace {

/// Of a device's size. The largest ships' plates are several times as thick.
constexpr double thinnest_plating = 1e-5;
/// Rocks and ores have less of either, and their bodies may be of any size.
constexpr double least_metal_permeability = 10;
constexpr double least_metal_remanence = 0.05;

std::shared_ptr<const Mesh> read_mesh(Section& section, Settings& settings) {
  section.add("scale", settings.scale,
              {.minimum = 1e-6,
               .maximum = 1e6,
               .doc = "Multiplies the mesh's lengths, but not the plates' thickness."});
  section.add(
      "refinement", settings.refinement,
      {.minimum = 0.3, .maximum = 20, .doc = "Divides the size of the cells that fluxloop makes."});
  if (section.peek("file") == nullptr) {
    std::string builtin;
    section.add(
        "builtin", builtin,
        {.required = true, .choices = {"hull"}, .doc = "The geometry, unless mesh.file is given."});
    return read_hull(section, settings.refinement);
  }
  const MeshFile file = read_mesh_file(
      section,
      "A Gmsh mesh with named groups. If it has only surfaces, the air is meshed for you.");
  settings.scale *= file.unit;
  return file.mesh;
}

Material read_material(Section& section, bool is_shell) {
  Material material;
  section.set_role(Role::source);
  section.add("remanence", material.remanence,
              {.unit = "T",
               .minimum = -100,
               .maximum = 100,
               .doc = "The remanent flux density, in the device's axes."});
  section.set_role(Role::material);
  section.add("relative_permeability", material.relative_permeability,
              {.minimum = 1,
               .maximum = 1e7,
               .required = section.peek("remanence") == nullptr,
               .doc = "1 for air; it may be left out beside a remanence."});
  if (is_shell) {
    section.add("thickness", material.thickness,
                {.unit = "m",
                 .above = 0,
                 .maximum = 100,
                 .required = true,
                 .doc = "Of the plate, if the region is a surface."});
  }
  return material;
}

void read_materials(Section& section, const Mesh& mesh, Settings& settings) {
  if (list_groups(mesh).empty()) {
    throw InputError(
        "{}: the mesh has no named groups. In Gmsh, add Physical Surface(\"hull\") for each shell "
        "and Physical Volume(\"name\") for each volume.",
        mesh.source);
  }
  std::vector<std::string> regions{"air"};
  std::vector<bool> steel{false};
  settings.materials.resize(1);
  for (const Part& part : mesh.parts) {
    if (std::ranges::count(std::span(regions).subspan(1), part.name) > 0 ||
        !has_material(section, mesh, part, "relative_permeability: ..."))
      continue;
    if (std::ranges::any_of(mesh.parts, [&](const Part& other) {
          return other.name == part.name && other.is_surface() != part.is_surface();
        })) {
      throw InputError("{}: \"{}\" names both a surface and a volume. Rename one.", mesh.source,
                       part.name);
    }
    Material material;
    section.named_section(part.name, Role::material,
                          [&](Section& own) { material = read_material(own, part.is_surface()); });
    const bool is_steel =
        part.is_surface() || material.relative_permeability != 1 || material.remanence != Vector3{};
    if (part.name == "air" && is_steel)
      section.fail("air", "the air cannot be magnetic. Give it {relative_permeability: 1}.");
    if (part.name == "air") continue;
    regions.push_back(part.name);
    steel.push_back(is_steel);
    settings.materials.push_back(material);
  }
  if (std::count(steel.begin(), steel.end(), true) == 0) {
    section.fail(
        "",
        fmt::format("no region of the mesh is magnetic. Give one a relative_permeability, and a "
                    "thickness if it is a surface. The mesh has: {}.",
                    list_groups(mesh)));
  }
  const std::string key =
      fmt::format("steel {} {} {}", static_cast<const void*>(&mesh), regions, fmt::join(steel, ""));
  settings.steel = *section.files().get<std::shared_ptr<const SteelMesh>>(
      key, [&] { return std::make_shared<const SteelMesh>(mesh, regions, steel); });
}

Vector3 read_field(Section& excitation) {
  Vector3 field{};
  double heading = 0;
  constexpr double turn = 2 * std::numbers::pi * (1 + 1e-12);
  excitation.add("applied_field", field,
                 {.unit = "T",
                  .minimum = -10,
                  .maximum = 10,
                  .doc = "The uniform field B0: north, east and down."});
  excitation.add(
      "heading", heading,
      {.unit = "rad",
       .doc = "Of the bow (x), clockwise from north, such as 30 deg; at most a full turn."});
  if (std::abs(heading) > turn) {
    excitation.fail(
        "heading",
        fmt::format("{0:g} rad is more than a full turn. For degrees, write \"{0:g} deg\".",
                    heading));
  }
  return {field[0] * std::cos(heading) + field[1] * std::sin(heading),
          field[1] * std::cos(heading) - field[0] * std::sin(heading), field[2]};
}

DeviceInMetres in_metres(const Section& study, const Settings& settings, double size) {
  DeviceInMetres device{size};
  const SteelMesh& steel = *settings.steel;
  double thickest = 0;
  for (const Part& part : steel.mesh().parts) {
    const Material& material = settings.materials[steel.region_of(part)];
    thickest = std::max(thickest, material.thickness);
    if (!part.is_surface() && material.relative_permeability < least_metal_permeability &&
        norm(material.remanence) < least_metal_remanence)
      continue;
    device.has_metal = true;
    device.solid_metal +=
        std::pow(settings.scale, 3) *
        *study.files().get<double>(fmt::format("volume {}", static_cast<const void*>(&part)),
                                   [&] { return volume_of(steel.mesh(), part); });
  }
  if (thickest > 0 && thickest < thinnest_plating * size)
    device.oddity = fmt::format("with plates of only {:.3g} mm", 1e3 * thickest);
  return device;
}

std::shared_ptr<const Problem> read(Section& study) {
  Settings settings;
  std::shared_ptr<const Mesh> mesh;
  study.section("mesh", Role::geometry,
                [&](Section& section) { mesh = read_mesh(section, settings); });
  study.section("materials", Role::material,
                [&](Section& section) { read_materials(section, *mesh, settings); });
  study.section("excitation", Role::source,
                [&](Section& section) { settings.applied_field = read_field(section); });
  study.section("solver", Role::none, [&](Section& solver) {
    solver.add(
        "linear", settings.linear_solver,
        {.choices = {"fast", "cholesky", "multigrid"},
         .doc =
             "All give the same result. The fast one is cholesky, or multigrid on a large mesh."});
  });
  if (settings.refinement != 1 && study.peek("mesh")->find("file") != nullptr &&
      !settings.steel->needs_air()) {
    study.fail(
        "mesh.refinement",
        "the file has its own air, so fluxloop makes no cells. Refine the mesh in Gmsh instead.");
  }
  const double size = settings.scale * settings.steel->bounds().diagonal();
  if (may_lack_unit(study, size)) require_plausible_unit(study, in_metres(study, settings, size));
  for (std::size_t region = 0; region < settings.materials.size(); ++region) {
    if (settings.materials[region].thickness < size / 10) continue;
    study.fail(fmt::format("materials.{}.thickness", settings.steel->regions()[region]),
               fmt::format("this is no thin shell on a device {:.3g} m across. A bare number is in "
                           "m; check mesh.unit too.",
                           size));
  }
  return std::make_shared<MagnetostaticProblem>(std::move(settings));
}

const Registration registration("magnetostatic", Physics{read});

}  // namespace
}  // namespace fluxloop::magnetostatic
