#pragma once

#include "app/job.h"
#include "parameter_sweeps/sweep.h"

namespace fluxloop {

/// A job that solves every case of its study.
class SweepJob : public Job {
 public:
  using Job::Job;

  /// Makes teams of sweep.ranks_per_case, and runs `work` on their leaders, which read the study
  /// too. It has the output folder, and SIGTERM may end it. Collective.
  void in_sweep_teams(bool trains, const std::function<void(const World& leaders)>& work);
  /// Solves the cases that the output folder lacks, stages the dataset, and notes it in the
  /// summary. Throws RunError in the end if any case failed. Rank 0 names the models that the sink
  /// trains. Collective among the leaders.
  void sweep(const World& leaders, const SnapshotSink& sink = {},
             std::map<std::string, Provenance> models = {});
  /// Keeps the staged dataset under another name, and returns its path. For rank 0.
  [[nodiscard]] std::filesystem::path keep_dataset_as(const std::string& name) const;
  /// Moves the results into place, and removes the work that they supersede. For rank 0.
  void finish_sweep();

 private:
  void require_room() const;
  [[noreturn]] void report_failures(const Failures& failures) const;

  std::unique_ptr<CaseStore> store_;
};

}  // namespace fluxloop
