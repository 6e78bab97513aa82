#include "plugins/guarded_model.h"

#include "core/error.h"
#include "plugins/modules.h"

namespace fluxloop {

GuardedModel::GuardedModel(const Study& study, const ModelFile& model)
    : study_(&study), name_(model.name), scope_(model.scope), surrogate_(make_surrogate(model)) {}

std::unique_ptr<Solution> GuardedModel::solve(const Case& job) {
  std::string reason;
  if (const auto objection = scope_.objection(job, job.probes->points)) {
    reason = fmt::format("{} was not trained for this case: {}", name_, *objection);
  } else if (study_->output().probe_fields) {
    reason = fmt::format("{} gives B alone, and output.probe_fields asks for more", name_);
  } else {
    auto solution = surrogate_->solve(job);
    // Without probes the answer is the field in the region, for which some of its points stand.
    std::vector<Point> points = job.probes->points;
    for (Random random(0, 0); job.probes->points.empty() && points.size() < 200;) {
      points.push_back(random.in(scope_.box()));
    }
    const auto estimate =
        solution->error_estimate(sites_at(points, 0, job.problem->times().size()));
    if (estimate && *estimate <= study_->tolerance()) {
      verdict_ = {name_, estimate, "", scope_.box()};
      return solution;
    }
    reason = estimate ? fmt::format("{} expects an error of {:.2g}, above the tolerance of {:g}",
                                    name_, *estimate, study_->tolerance())
                      : fmt::format("{} cannot estimate its error", name_);
  }
  try {
    if (!solver_) solver_ = make_solver(*study_);
  } catch (const RunError& error) {
    throw RunError("{}. The solver would answer, but {}", reason, error.what());
  }
  verdict_ = {.hand_over = reason};
  return solver_->solve(job);
}

}  // namespace fluxloop
