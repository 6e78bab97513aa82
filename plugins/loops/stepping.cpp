#include "plugins/loops/stepping.h"

#include <algorithm>

namespace fluxloop::loops {

void require_transient(const Section& top, const Case& base) {
  if (base.problem->conductivities().empty())
    top.fail("loop.kind",
             fmt::format("this loop drives a current, and {} has none. Use physics: eddy_current.",
                         base.physics));
  if (base.problem->waveform() == nullptr)
    top.fail("frequencies", "this loop runs in time. Give time in their place.");
}

void require_steppable(const Section& top, const Case& base) {
  require_transient(top, base);
  if (base.find("time.start")->text != "rest")
    top.fail("time.start", "this loop starts from rest. Leave this out.");
}

SteppedRun::SteppedRun(const Study& study, FieldModel& model)
    : tolerance_(study.tolerance()),
      job_(&study.base()),
      stepper_(model.start(*job_)),
      columns_(2),
      flux_(3 * job_->probes->points.size() * job_->problem->times().size()) {
  if (!stepper_) throw RunError("the solver of {} cannot advance step by step.", job_->physics);
}

void SteppedRun::record(std::span<const double> own) {
  const std::size_t frame = columns_[0].size();
  const auto flux = stepper_->flux_density();
  for (std::size_t i = 0; i < flux.size(); ++i)
    flux_[3 * (i / 3 * job_->problem->times().size() + frame) + i % 3] = flux[i];
  columns_.resize(2 + own.size());
  columns_[0].push_back(stepper_->terminal().current);
  columns_[1].push_back(stepper_->terminal().voltage);
  for (std::size_t i = 0; i < own.size(); ++i) columns_[2 + i].push_back(own[i]);
}

std::vector<Table> SteppedRun::tables(std::span<const std::string> own_columns) const {
  const auto times = job_->problem->times();
  Table table{"loop",
              {{"time_s", {times.begin(), times.end()}},
               {"current_A", columns_[0]},
               {"voltage_V", columns_[1]}}};
  for (std::size_t i = 0; i < own_columns.size(); ++i)
    table.columns.push_back({own_columns[i], columns_[2 + i]});
  if (flux_.empty()) return {table};
  return {table, job_->problem->probe_table(*job_->probes, flux_)};
}

std::vector<std::string> SteppedRun::conclude() const {
  stepper_->conclude();
  std::vector<std::string> warnings;
  if (stepper_->error_estimate() > std::max(tolerance_, least_mesh_fault)) {
    warnings.push_back(
        fmt::format("the current changes faster than the mesh resolves, for an error of perhaps "
                    "{:.2g} %. Raise mesh.refinement.",
                    100 * stepper_->error_estimate()));
  }
  return warnings;
}

}  // namespace fluxloop::loops
