#include "core/registry.h"
#include "fem/eddy_current/block_problem.h"
#include "fem/eddy_current/excitation.h"
#include "fem/eddy_current/meshed_settings.h"

namespace fluxloop::eddy_current {
namespace {

void read_solver(Section& study, Settings& settings, std::vector<std::string> linear_solvers) {
  study.section("solver", Role::material, [&](Section& solver) {
    solver.add("tolerance", settings.tolerance,
               {.minimum = 1e-8,
                .maximum = 0.01,
                .doc = "The error of the time integration, in the L2 norm of B against its peak."});
    solver.set_role(Role::none);
    solver.add(
        "linear", settings.linear_solver,
        {.choices = std::move(linear_solvers),
         .doc =
             "All give the same result. The fast one is diagonalisation for a built-in mesh, "
             "which has no multigrid; for a file it is cholesky, or multigrid on a large mesh."});
    solver.add("check", settings.check,
               {.doc = "Makes `solve` and `validate` bound the mesh's error, by a second solve at "
                       "one order less. It is off by default for a built-in mesh."});
  });
}

void read_materials(Section& materials, const BlockLayout& layout, Settings& settings) {
  settings.conductivities = {0};
  if (materials.peek("air") != nullptr) {
    materials.section("air", Role::none, [&](Section& air) {
      air.add("conductivity", settings.conductivities[0],
              {.unit = "S/m", .minimum = 0, .maximum = 0, .doc = "The air does not conduct."});
    });
  }
  for (const std::string& name : std::span(layout.regions).subspan(1)) {
    materials.section(name, Role::material, [&](Section& material) {
      require_non_magnetic(material);
      settings.conductivities.push_back(read_conductivity(material));
    });
  }
}

std::shared_ptr<const Problem> read_builtin(Section& study) {
  Settings settings;
  BlockLayout layout;
  double refinement = 1;
  study.section("mesh", Role::geometry, [&](Section& mesh) {
    std::string builtin;
    mesh.add("builtin", builtin,
             {.required = true,
              .choices = registered_names<BuiltinBlocks>(),
              .doc = "The geometry, unless mesh.file is given."});
    mesh.add("refinement", refinement,
             {.minimum = 0.1, .maximum = 20, .doc = "Divides the size of every built-in cell."});
    mesh.add("order", settings.order,
             {.minimum = 1,
              .maximum = 6,
              .doc = "The polynomial degree of the elements. For a file it is 2 to 4, by default "
                     "the higher the fewer the cells."});
    layout = find_registered<BuiltinBlocks>(builtin)->read(mesh);
  });
  study.section("materials", Role::material,
                [&](Section& all) { read_materials(all, layout, settings); });
  read_excitation(study, settings, {});
  read_solver(study, settings, {"fast", "cholesky"});
  if (settings.check && settings.order == 1)
    study.fail("solver.check", "there is no order below 1. Raise mesh.order.");
  return std::make_shared<BlockProblem>(std::move(settings), std::move(layout), refinement);
}

std::shared_ptr<const Problem> read_meshed(Section& study) {
  Settings settings{.check = true};
  MeshedShape shape = read_meshed_device(study, settings);
  read_excitation(study, settings,
                  [&](Section& excitation) { read_applied_field(excitation, shape, settings); });
  read_solver(study, settings, {"fast", "cholesky", "multigrid"});
  auto problem = std::make_shared<MeshedProblem>(std::move(settings), std::move(shape));
  require_plausible_unit(study, *problem);
  return problem;
}

std::shared_ptr<const Problem> read(Section& study) {
  const Node* mesh = study.peek("mesh");
  return mesh != nullptr && mesh->find("file") != nullptr ? read_meshed(study)
                                                          : read_builtin(study);
}

const Registration registration("eddy_current", Physics{read});

}  // namespace
}  // namespace fluxloop::eddy_current
