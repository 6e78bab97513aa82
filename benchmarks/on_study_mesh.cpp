// Solves a changed study on the mesh of the unchanged one, and prints B at the probes as JSON.
// Usage: on_study_mesh STUDY dotted.key=VALUE...
#include <fmt/ranges.h>

#include "core/progress.h"
#include "plugins/modules.h"

int main(int argc, char** argv) try {
  using namespace fluxloop;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Study changed(arguments.at(0), std::span(arguments).subspan(1));
  const Case& job = changed.base();
  const auto solver = make_solver(Study(arguments[0]));
  fmt::print("{}\n", solver->solve(job)->flux_density(
                         sites_at(job.probes->points, 0, job.problem->times().size())));
} catch (const std::exception& error) {
  fluxloop::tell(error.what());
  return 1;
}
