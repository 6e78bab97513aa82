// Asks guarded models each case of a sweep, at the study's probes and at 1 to 8 random ones, and
// checks the answers against the solver. Prints JSON. Usage: guard_designs STUDY SWEEP MODEL...
#include <fmt/core.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "core/progress.h"
#include "core/result_error.h"
#include "plugins/guarded_model.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

std::shared_ptr<const Probes> draw_probes(const Case& job, const Box& box, Random& random) {
  Probes probes;
  for (const std::size_t count = 1 + random.below(8); probes.points.size() < count;) {
    const Point point = random.in(box);
    if (job.problem->geometry().is_sampled(point)) probes.points.push_back(point);
  }
  return std::make_shared<const Probes>(probes);
}

nlohmann::json survey(const std::vector<std::string>& arguments) {
  const Study study(arguments.at(0), std::array{"sweep=" + arguments.at(1)});
  std::deque<GuardedModel> guards;
  std::vector<Scope> scopes;
  Box box = study.survey().box;
  for (const std::string& path : std::span(arguments).subspan(2)) {
    guards.emplace_back(study, ModelFile(path)).allow_solver(false);
    box = box.clipped(scopes.emplace_back(ModelFile(path).scope).box());
  }
  const auto solver = make_solver(study);
  Random random(1, 0);
  nlohmann::json result;
  for (std::size_t index = 0; index < study.design().size(); ++index) {
    Case job = study.make_case(index);
    const auto solution = solver->solve(job);
    const ResultScale scale(*job.problem, *solution);
    for (const std::string probes : {"study", "random"}) {
      if (probes == "random") job.probes = draw_probes(job, box, random);
      const auto sites = sites_at(job.probes->points, 0, job.problem->times().size());
      const std::vector<double> truth = solution->flux_density(sites);
      for (std::size_t i = 0; i < guards.size(); ++i) {
        nlohmann::json answer{{"probes", probes}, {"in_range", !scopes[i].objection(job)}};
        try {
          answer["error"] = scale.worst_difference(sites, truth, guards[i].flux_at_probes(job));
        } catch (const RunError& error) {
          answer["hand_over"] = error.what();
        }
        result[guards[i].name()].push_back(answer);
      }
    }
  }
  return result;
}

}  // namespace
}  // namespace fluxloop

int main(int argc, char** argv) try {
  fmt::print("{}\n", fluxloop::survey({argv + 1, argv + argc}).dump());
} catch (const std::exception& error) {
  fluxloop::tell(error.what());
  return 1;
}
