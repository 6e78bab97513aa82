#include <CLI/CLI.hpp>
#include <iostream>

#include "app/commands.h"
#include "core/error.h"
#include "core/installation.h"
#include "core/progress.h"
#include "parallel/mpi_session.h"
#include "plugins/own_process.h"

namespace fluxloop {
namespace {

enum ExitStatus : int { done = 0, failed = 1, bad_input = 2, outside_tolerance = 3 };

using Command = void (*)(const World&, const Arguments&);

void define_commands(CLI::App& app, Arguments& arguments, Command& chosen) {
  const auto add = [&](const std::string& name, const std::string& description, Command command) {
    return app.add_subcommand(name, description)->callback([&arguments, &chosen, name, command] {
      arguments.command = name;
      chosen = command;
    });
  };
  const auto with_settings = [&](CLI::App* command) {
    command->add_option("--set", arguments.overrides, "Overrides a key; null removes it")
        ->type_name("dotted.key=VALUE")
        ->allow_extra_args(false);
    command->add_option("--out", arguments.out, "The folder for the results (default: out)")
        ->type_name("DIR");
    command->add_flag("--overwrite", arguments.overwrite,
                      "Lets the job displace another's dataset, models, report or FMU there");
    return command;
  };
  const auto with_study = [&](CLI::App* command) {
    command->add_option("STUDY", arguments.study, "The study, a YAML file")->required();
    return with_settings(command);
  };
  CLI::App* example =
      add("example", "List the examples, or copy one with its data", example_command);
  example->add_option("NAME", arguments.example, "The example to copy");
  example->add_option("--out", arguments.out, "Where to copy it (default: here)")->type_name("DIR");
  with_study(add("check", "Validate a study, and show what it will do and need", check_command));
  const auto with_model = [&](CLI::App* command,
                              const std::string& description =
                                  "A trained surrogate, to answer in the solver's place") {
    return with_study(command)
        ->add_option("--model", arguments.model, description)
        ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; })
        ->type_name("FILE");
  };
  with_model(
      add("solve", "Solve the base case, by finite elements or by a surrogate", solve_command));
  with_study(add("sweep", "Solve every case into dataset.h5", sweep_command));
  with_study(add("run", "Sweep, train the surrogates on the stream, and test them", run_command));
  with_study(add("train", "Train the surrogates from a stored dataset", train_command))
      ->add_option("--dataset", arguments.dataset, "The dataset of an earlier sweep or run")
      ->type_name("FILE")
      ->required();
  with_model(
      add("simulate", "Run the study's loop, on the solver or on a surrogate", simulate_command));
  CLI::App* validate =
      add("validate", "Compare the solver or a surrogate with a measurement", validate_command);
  with_model(validate);
  validate
      ->add_option("--measured", arguments.measured,
                   "A trace such as time_s,Bz_T, or points such as x_m,y_m,z_m,Bz_nT")
      ->type_name("FILE")
      ->required();
  with_model(
      add("export", "Write a reduced model as an FMU, with the study's probes", export_command),
      "The reduced model")
      ->required();
  CLI::App* fit =
      add("extrapolate", "Fit a measured signature, and predict it elsewhere", extrapolate_command);
  fit->add_option("MEASURED", arguments.measured, "A table such as x_m,y_m,z_m,Bx_nT,By_nT,Bz_nT")
      ->required();
  fit->add_option("--at", arguments.points, "A table of the points to predict")
      ->type_name("POINTS")
      ->required();
  fit->add_option("--method", arguments.method, "bayesian (the default), cnn, dipoles or mlp")
      ->type_name("NAME");
  fit->add_option("--hull-box", arguments.hull_box,
                  "Holds the sources, in m; estimated if not given")
      ->type_name("X0,X1,Y0,Y1,Z0,Z1");
  fit->add_option("--background", arguments.background,
                  "A uniform field to subtract, such as 3e4nT,8e3nT,4e4nT")
      ->type_name("BX,BY,BZ");
  with_settings(fit);
  add("settings", "Print the reference of a study's settings, in Markdown", settings_command);
}

ExitStatus dispatch(const World& world, int argc, const char* const* argv) {
  CLI::App app(
      "Finite-element sweeps of magnetic fields, and surrogates trained on them.\n"
      "Start with: fluxloop example rail && fluxloop run rail.yaml",
      "fluxloop");
  app.set_version_flag("--version", fmt::format("fluxloop {}", version()));
  app.require_subcommand(0, 1);
  Arguments arguments;
  Command command = nullptr;
  define_commands(app, arguments, command);
  const auto fail = [&](ExitStatus status, std::string_view message) {
    if (world.rank() == 0) tell(fmt::format("error: {}", message));
    return status;
  };
  try {
    app.parse(argc, argv);
    if (command == nullptr) return fail(bad_input, "give a command.\n\n" + app.help());
    command(world, arguments);
  } catch (const CLI::Success& request) {
    if (world.rank() == 0) app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(bad_input, fmt::format("{}. See \"fluxloop --help\".", error.what()));
  } catch (const OutsideTolerance& verdict) {
    if (world.rank() == 0) tell(verdict.what());
    return outside_tolerance;
  } catch (const InputError& error) {
    return fail(bad_input, error.what());
  } catch (const std::exception& error) {
    return fail(failed, error.what());
  }
  return done;
}

}  // namespace
}  // namespace fluxloop

int main(int argc, char** argv) try {
  fluxloop::prepare_own_process();
  const int status = fluxloop::dispatch(fluxloop::World(), argc, argv);
  std::cout.flush();
  fluxloop::stop_mpi();
  return status;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return fluxloop::failed;
}
