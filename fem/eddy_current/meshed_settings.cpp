#include "fem/eddy_current/meshed_settings.h"

#include <fmt/ranges.h>

#include <set>

#include "core/error.h"
#include "core/text.h"
#include "meshes/mesh_settings.h"

namespace fluxloop::eddy_current {
namespace {

constexpr std::size_t most_sources = 100;
/// In S/m. Sea water and rock have less, and their bodies may be of any size.
constexpr double least_metal_conductivity = 1e5;
/// Nobody who knows the skin depth makes cells that are so many of them deep.
constexpr double absurd_cell_depth = 50;

/// The highest degree that leaves a solve within some tens of seconds, and 2 at least.
int default_order(const Mesh& mesh) {
  double corners = 0;
  for (const Part& part : mesh.parts) {
    if (!part.is_surface())
      corners += static_cast<double>(part.size()) / (part.shape == Shape::tetrahedron ? 6 : 1);
  }
  if (64 * corners <= 60'000) return 4;
  return 27 * corners <= 300'000 ? 3 : 2;
}

std::shared_ptr<const Mesh> read_mesh(Section& section, DevicePlan& plan, Settings& settings) {
  const MeshFile file = read_mesh_file(
      section, "A Gmsh mesh of tetrahedra or hexahedra with named groups, the air included.");
  if (std::ranges::all_of(file.mesh->parts, &Part::is_surface))
    section.fail(
        "file", "it has no volume cells. Mesh it with gmsh -3, and look for errors in Gmsh's log.");
  plan.unit = file.unit;
  settings.order = default_order(*file.mesh);
  section.add("order", settings.order, {.minimum = 2, .maximum = LagrangeElement::max_degree});
  section.section("symmetry", Role::geometry, [&](Section& planes) {
    for (const std::string& name : planes.keys()) {
      std::string kind;
      planes.add(name, kind,
                 {.required = true,
                  .choices = {"flux_parallel", "flux_normal"},
                  .doc = "Makes a named surface on x = 0, y = 0 or z = 0 a mirror: B runs along "
                         "it, or stands on it."});
      plan.symmetry.push_back(
          {name, kind == "flux_parallel" ? Mirror::flux_parallel : Mirror::flux_normal});
    }
  });
  return file.mesh;
}

/// Returns its turns.
double read_coil(Section& material, DevicePlan::Coil& coil) {
  double turns = 0;
  material.set_role(Role::source);
  material.add("turns", turns,
               {.minimum = -1e9,
                .maximum = 1e9,
                .required = true,
                .doc = "Makes the volume a stranded coil: a ring with a uniform current density "
                       "and no eddy currents."});
  material.set_role(Role::geometry);
  material.add("axis", coil.axis,
               {.minimum = -1e6,
                .maximum = 1e6,
                .required = true,
                .doc = "Of a coil: the direction of the field that it makes at its middle."});
  if (norm(coil.axis) == 0) material.fail("axis", "give a direction, such as [0, 0, 1].");
  coil.axis = (1 / norm(coil.axis)) * coil.axis;
  std::vector<double> centre;
  material.add(
      "centre", centre, 3,
      {.unit = "m", .doc = "A point in a coil's hole, if the middle of its bounding box is none."});
  if (!centre.empty()) coil.centre = Point{centre[0], centre[1], centre[2]};
  return turns;
}

/// As the study has it, whatever a sweep makes of it.
bool is_written_as_air(const Node* material) {
  const Node* conductivity = material != nullptr ? material->find("conductivity") : nullptr;
  if (conductivity == nullptr) return false;
  std::string_view text = trim(conductivity->text);
  return take_number(text) == 0;
}

/// Returns the coils' turns.
std::vector<double> read_materials(Section& all, const Mesh& mesh, DevicePlan& plan,
                                   Settings& settings) {
  std::vector<double> turns;
  settings.conductivities = {0};
  for (const Part& part : mesh.parts) {
    if (part.is_surface() || !has_material(all, mesh, part, "conductivity: ...")) continue;
    const bool is_air = is_written_as_air(all.peek(part.name));
    all.named_section(part.name, Role::material, [&](Section& material) {
      require_non_magnetic(material);
      if (material.peek("turns") != nullptr || material.peek("axis") != nullptr) {
        if (!is_air && material.peek("conductivity") != nullptr)
          material.fail("conductivity", "a stranded coil has no eddy currents. Leave this out.");
        turns.push_back(read_coil(material, plan.coils.emplace_back(DevicePlan::Coil{part.name})));
      } else if (!is_air) {
        plan.conductors.push_back(part.name);
        settings.conductivities.push_back(read_conductivity(material));
      }
      material.set_role(Role::none);
      double zero = 0;
      if (is_air) material.add("conductivity", zero, {.unit = "S/m"});
    });
  }
  if (plan.conductors.empty()) {
    all.fail("",
             fmt::format("no volume conducts. Give one a conductivity above 0. The mesh has: {}.",
                         list_groups(mesh)));
  }
  return turns;
}

/// In the order of their names, so that a model does not depend on that in which they are written.
void read_terminals(Section& section, DevicePlan& plan, std::vector<double>& shares) {
  plan.terminals = section.keys();
  std::ranges::sort(plan.terminals);
  for (const std::string& name : plan.terminals) {
    section.add(name, shares.emplace_back(),
                {.minimum = -1e9,
                 .maximum = 1e9,
                 .required = true,
                 .doc = "Makes a named surface of a mesh file a terminal, through which this many "
                        "times the current enters."});
  }
}

void require_return_paths(const Section& study, const DeviceGeometry& geometry,
                          std::span<const double> shares) {
  for (const std::vector<std::size_t>& terminals : geometry.circuits().closed) {
    double sum = 0;
    double size = 0;
    std::vector<std::string> names;
    for (const std::size_t terminal : terminals) {
      sum += shares[terminal];
      size += std::abs(shares[terminal]);
      names.push_back(geometry.device().plan.terminals[terminal]);
    }
    if (terminals.size() > 1 && std::abs(sum) <= 1e-6 * size) continue;
    study.fail("terminals." + names.front(),
               fmt::format("the current that enters through {} has no return path. Lead the "
                           "conductor back to the outer boundary; if that end is a terminal too, "
                           "make the shares add up to 0.",
                           join(names)));
  }
}

std::string key_of(const Mesh& mesh, const DevicePlan& plan) {
  std::string key = fmt::format("device {} {} {} {} {}", static_cast<const void*>(&mesh), plan.unit,
                                plan.conductors, plan.terminals, plan.sections);
  for (const auto& [name, axis, centre] : plan.coils)
    key += fmt::format("\n{} {} {}", name, axis, centre.value_or(Point{NAN}));
  for (const auto& [name, kind] : plan.symmetry)
    key += fmt::format("\n{} {}", name, static_cast<int>(kind));
  return key;
}

}  // namespace

double read_conductivity(Section& material) {
  double conductivity = 0;
  material.add("conductivity", conductivity,
               {.unit = "S/m",
                .minimum = 1,
                .maximum = 1e12,
                .required = true,
                .doc = "The electrical conductivity. In a mesh file it may also be 0, for air, but "
                       "not in a sweep, which can go down to 1 S/m."});
  return conductivity;
}

void require_non_magnetic(Section& material) {
  const Node* given = material.peek("relative_permeability");
  if (given == nullptr) return;
  if (std::string_view text = trim(given->text); take_number(text) != 1 || !text.empty()) {
    material.fail("relative_permeability",
                  "eddy_current takes non-magnetic materials only, since its nodal elements would "
                  "be wrong at the face of a permeable one. Leave this out, or use physics: "
                  "magnetostatic for a steady field.");
  }
  material.skip("relative_permeability");
}

MeshedShape read_meshed_device(Section& study, Settings& settings) {
  DevicePlan plan;
  std::shared_ptr<const Mesh> mesh;
  std::vector<double> turns;
  settings.sources.clear();
  study.section("mesh", Role::geometry,
                [&](Section& section) { mesh = read_mesh(section, plan, settings); });
  study.section("materials", Role::material,
                [&](Section& all) { turns = read_materials(all, *mesh, plan, settings); });
  study.section("terminals", Role::source,
                [&](Section& section) { read_terminals(section, plan, settings.sources); });
  study.add("sections", plan.sections,
            {.doc = "Named flat surfaces of a mesh file. terminal.csv gets the current through "
                    "each, as NAME_current_A."});
  if (std::set(plan.sections.begin(), plan.sections.end()).size() < plan.sections.size())
    study.fail("sections", "a surface is listed twice. Keep one.");
  settings.sources.insert(settings.sources.end(), turns.begin(), turns.end());
  if (settings.sources.size() > most_sources) {
    study.fail("terminals",
               fmt::format("terminals and coils together exceed the limit of {}.", most_sources));
  }
  settings.applies_field = settings.sources.empty();

  const std::string key = key_of(*mesh, plan);
  MeshedShape shape;
  shape.geometry = *study.files().get<std::shared_ptr<const DeviceGeometry>>(
      key, [&] { return std::make_shared<const DeviceGeometry>(*mesh, plan); });
  settings.warnings = shape.geometry->warnings();
  require_return_paths(study, *shape.geometry, settings.sources);
  shape.space = study.files().get<MeshSpace>(fmt::format("{} {}", settings.order, key), [&] {
    return MeshSpace(shape.geometry->device().volumes, settings.order);
  });
  return shape;
}

void require_plausible_unit(const Section& study, const MeshedProblem& problem) {
  const DeviceGeometry& geometry = problem.geometry();
  DeviceInMetres device{geometry.extent().diagonal()};
  if (!may_lack_unit(study, device.size)) return;
  for (std::size_t region = 1; region < problem.settings().conductivities.size(); ++region) {
    if (geometry.cell_depth(region) > absurd_cell_depth * problem.skin_depth(region)) {
      device.oddity =
          fmt::format("with cells {:.3g} m deep in \"{}\", whose skin depth is {:.3g} mm",
                      geometry.cell_depth(region), geometry.device().name_of(region),
                      1e3 * problem.skin_depth(region));
    }
    if (problem.settings().conductivities[region] < least_metal_conductivity) continue;
    device.has_metal = true;
    device.solid_metal += *study.files().get<double>(
        fmt::format("volume {} {}", static_cast<const void*>(&geometry), region),
        [&] { return geometry.volume(static_cast<int>(region)); });
  }
  fluxloop::require_plausible_unit(study, device);
}

void read_applied_field(Section& excitation, const MeshedShape& shape, Settings& settings) {
  const DeviceMesh& device = shape.geometry->device();
  if (excitation.peek("applied_field") == nullptr) {
    excitation.fail(
        "",
        "nothing drives this device. Add applied_field here, a surface under terminals, "
        "or a coil under materials, with turns and an axis.");
  }
  Vector3 field{};
  excitation.add("applied_field", field,
                 {.unit = "T",
                  .minimum = -1000,
                  .maximum = 1000,
                  .doc = "A uniform field, for a mesh file with no terminal or coil: its "
                         "amplitude, or what the waveform, then a pure number, multiplies."});
  if (!device.walled_by.empty()) {
    excitation.fail(
        "applied_field",
        fmt::format("\"{}\" reaches the outer boundary of {}, where its currents are not defined. "
                    "Surround it with meshed air, or name that face under mesh.symmetry.",
                    device.walled_by, device.source));
  }
  for (const std::size_t axis : field_axes(device.mirrors))
    settings.sources.push_back(std::exchange(field[axis], 0));
  if (field != Vector3{} || settings.sources.empty()) {
    excitation.fail("applied_field",
                    "it breaks mesh.symmetry. It must run along each flux_parallel plane, and "
                    "stand on a flux_normal one.");
  }
}

}  // namespace fluxloop::eddy_current
