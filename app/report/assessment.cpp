#include "app/report/assessment.h"

#include <algorithm>
#include <cmath>

#include "core/progress.h"

namespace fluxloop {
namespace {

double probe_error(const Assessment::Pair& history) {
  double error = 0;
  double peak = 0;
  for (std::size_t i = 0; i < history.model.size(); i += 3) {
    const double* fem = &history.fem[i];
    const double* model = &history.model[i];
    error = std::max(error, std::hypot(model[0] - fem[0], model[1] - fem[1], model[2] - fem[2]));
    peak = std::max(peak, std::hypot(fem[0], fem[1], fem[2]));
  }
  return error == 0 ? 0 : error / peak;
}

/// Fills in the names and histories of the probes that lie where the model was trained.
void compare_probes(const Study& study, const Case& job, const Solution& solution,
                    std::span<const double> stored, Assessment& result) {
  const std::size_t frames = job.problem->times().size();
  const std::vector<double> flux = solution.flux_density(sites_at(job.probes->points, 0, frames));
  result.probe_names.clear();
  result.histories.clear();
  for (std::size_t probe = 0; probe < job.probes->points.size(); ++probe) {
    const Point& point = job.probes->points[probe];
    if (!study.survey().box.contains(point) || !job.problem->geometry().is_sampled(point)) continue;
    if (std::isnan(flux[3 * probe * frames])) continue;
    const auto fem = stored.subspan(3 * probe * study.survey().frames, 3 * frames);
    const auto model = std::span(flux).subspan(3 * probe * frames, 3 * frames);
    result.probe_names.push_back(job.probes->names[probe]);
    result.histories.push_back({{fem.begin(), fem.end()}, {model.begin(), model.end()}});
  }
}

void picture_worst_case(const Study& study, const Dataset& dataset, FieldModel& model,
                        Assessment& result) {
  const std::size_t index = result.cases.front().index;
  const Case job = study.make_case(index);
  const auto solution = model.solve(job);
  result.times.assign(job.problem->times().begin(), job.problem->times().end());
  compare_probes(study, job, *solution, dataset.row("probes/B_T", index), result);
  const auto frame = static_cast<std::size_t>(dataset.row("section/frame", index).at(0));
  const std::vector<Point> points = grid_points(dataset.section());
  result.section_time = result.times.at(frame);
  result.section = {dataset.row("section/B_T", index),
                    solution->flux_density(sites_at(points, frame, 1))};
  for (const Point& point : points)
    result.section_regions.push_back(job.problem->geometry().region_at(point));
}

}  // namespace

Assessment assess(const Study& study, const Dataset& dataset, FieldModel& model) {
  Assessment result;
  for (std::size_t index = 0; index < dataset.held_out().size(); ++index) {
    if (!dataset.held_out()[index]) continue;
    const Case job = study.make_case(index);
    const std::vector<double> stored = dataset.row("probes/B_T", index);
    const Stopwatch watch;
    const auto solution = model.solve(job);
    compare_probes(study, job, *solution, stored, result);
    result.answer_seconds += watch.seconds();

    Snapshots snapshots = dataset.snapshots(index);
    std::vector<double> flux = solution->flux_density(snapshots.sites);
    drop_unanswered(snapshots, flux);
    Assessment::CaseErrors errors{
        index, flux.empty() ? INFINITY : relative_error(flux, snapshots.flux_density)};
    errors.estimate = solution->error_estimate(snapshots.sites, flux).value_or(INFINITY);
    for (const auto& history : result.histories)
      errors.probe_error = std::max(errors.probe_error, probe_error(history));
    result.worst_probe_error = std::max(result.worst_probe_error, errors.probe_error);
    result.cases.push_back(errors);
  }
  result.answer_seconds /= static_cast<double>(result.cases.size());
  std::ranges::stable_sort(result.cases, std::greater<>(), &Assessment::CaseErrors::field_error);
  picture_worst_case(study, dataset, model, result);
  return result;
}

}  // namespace fluxloop
