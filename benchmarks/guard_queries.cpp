// Asks guarded models 1,000 seeded questions, half of them outside the trained range, and checks
// each answer against the solver. Prints JSON. Usage: guard_queries STUDY MODEL...
#include <fmt/core.h>

#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>

#include "core/progress.h"
#include "core/result_error.h"
#include "plugins/guarded_model.h"
#include "plugins/modules.h"

namespace fluxloop {
namespace {

/// Each set of conductivity ratios costs the solver a new basis, so a few questions share one.
constexpr int ratios = 100;
constexpr int questions_per_ratio = 10;

struct Candidate {
  Candidate(const Study& study, const std::string& path) : guard(study, ModelFile(path)) {
    guard.allow_solver(false);
  }

  GuardedModel guard;
  std::map<std::string, double> counts{{"inside", 0}, {"outside", 0}, {"wrong", 0}, {"worst", 0}};
};

double between(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

Case question(const Study& study, Random& random, double ratio, bool inside) {
  const double rail =
      inside ? between(random, std::max(2.915e7, 1.32e7 / ratio), std::min(5.3e7, 2.4e7 / ratio))
             : between(random, 5e5, 5.3e7) / std::max(1.0, ratio);
  const double scale = inside ? between(random, 0.8, 2)
                              : between(random, 2.01, 20) * (random.uniform() < 0.5 ? 1 : 0.035);
  Case job = study.vary({{"materials.rail.conductivity", rail},
                         {"materials.armature.conductivity", ratio * rail},
                         {"excitation.scale", scale}});
  Probes probes{{}, std::vector<Point>(1 + random.below(8))};
  for (Point& point : probes.points)
    point = random.in({{0.005, -0.022, -0.015}, {0.11, 0.022, 0.015}});
  job.probes = std::make_shared<const Probes>(probes);
  return job;
}

nlohmann::json survey(const std::vector<std::string>& arguments) {
  const Study study(arguments.at(0), std::array<std::string, 0>{});
  std::deque<Candidate> candidates;
  for (const std::string& path : std::span(arguments).subspan(1))
    candidates.emplace_back(study, path);
  const auto solver = make_solver(study);
  Random random(1, 0);
  double ratio = 1;
  for (int i = 0; i < ratios * questions_per_ratio; ++i) {
    const bool inside = i < ratios * questions_per_ratio / 2;
    if (i % questions_per_ratio == 0)
      ratio = inside ? between(random, 0.25, 0.82) : between(random, 0.01, 20);
    const Case job = question(study, random, ratio, inside);
    const auto solution = solver->solve(job);
    const ResultScale scale(*job.problem, *solution);
    const auto sites = sites_at(job.probes->points, 0, job.problem->times().size());
    const std::vector<double> truth = solution->flux_density(sites);
    for (auto& [guard, counts] : candidates) {
      try {
        const double error = scale.worst_difference(sites, truth, guard.flux_at_probes(job));
        ++counts[inside ? "inside" : "outside"];
        counts["wrong"] += error > study.tolerance() ? 1 : 0;
        counts["worst"] = std::max(counts["worst"], error);
      } catch (const RunError&) {
        ++counts["handed_over"];
      }
    }
  }
  nlohmann::json result;
  for (const auto& [guard, counts] : candidates) result[guard.name()] = counts;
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
