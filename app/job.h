#pragma once

#include <memory>
#include <optional>

#include "app/results.h"
#include "app/termination.h"
#include "core/distributed.h"
#include "core/study.h"
#include "parallel/team.h"
#include "parameter_sweeps/sweep.h"

namespace fluxloop {

/// The results of a command on a study.
class Job : public Results {
 public:
  /// Reads the study on rank 0. Collective.
  Job(const World& world, const Arguments& arguments);

  /// Runs `work` on rank 0, whose solvers all the ranks serve. Collective.
  void in_one_team(const std::function<void()>& work);
  /// Makes teams of sweep.ranks_per_case, and runs `work` on their leaders, which read the study
  /// too. It has the output folder, and SIGTERM may end it. Collective.
  void in_sweep_teams(const std::function<void(const World& leaders)>& work);
  /// The study's solver, with this rank's team if it has one.
  [[nodiscard]] std::unique_ptr<FieldModel> make_solver() const;

  [[nodiscard]] const Study& study() const { return *study_; }
  void replace_study(Study study) { *study_ = std::move(study); }

  /// Takes the output folder, and gives the base case's warnings. For rank 0.
  void open_output(std::span<const std::string> names);
  /// Solves the cases that the output folder lacks, stages the dataset, and notes it in the
  /// summary. Throws RunError in the end if any case failed. For all the leaders.
  void sweep(const SnapshotSink& sink);
  /// Moves the results into place. For rank 0.
  void finish();

 private:
  void in_teams(int size, const std::function<void()>& work);
  [[nodiscard]] double bytes_elsewhere() const;
  /// `ranks_here` counts all the job's ranks on this machine.
  void open_for_sweep(int ranks_here);
  void require_room() const;
  [[noreturn]] void report_failures(const Failures& failures) const;

  const World* world_;
  const Arguments* arguments_;
  World leaders_;
  Team* team_ = nullptr;
  double team_share_here_ = 1;  ///< Of its ranks, on this machine.
  std::unique_ptr<Study> study_;
  std::unique_ptr<CaseStore> store_;
  std::optional<Termination> termination_;
};

}  // namespace fluxloop
