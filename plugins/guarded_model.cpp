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
    const Box box = scope_.is_measured() ? job.problem->geometry().surroundings() : scope_.box();
    // Without probes the answer is the field in the region, for which some of its points stand.
    std::vector<Point> points = job.probes->points;
    Random random(0, 0);
    for (int i = 0; i < 200 && job.probes->points.empty(); ++i) {
      const Point point = random.in(box);
      if (job.problem->geometry().is_sampled(point)) points.push_back(point);
    }
    const auto estimate =
        solution->error_estimate(sites_at(points, 0, job.problem->times().size()));
    if (estimate && *estimate <= study_->tolerance()) {
      verdict_ = {name_, estimate, "", box, scope_.is_measured()};
      return solution;
    }
    reason = estimate && std::isfinite(*estimate)
                 ? fmt::format("{} expects an error of {:.2g}, above the tolerance of {:g}", name_,
                               *estimate, study_->tolerance())
                 : fmt::format("{} was tested on nothing like this case, and cannot tell its error",
                               name_);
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
