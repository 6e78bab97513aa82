#pragma once

#include <memory>
#include <optional>

#include "app/results.h"
#include "app/termination.h"
#include "core/study.h"
#include "parameter_sweeps/sweep.h"

namespace fluxloop {

/// The results of a command on a study.
class Job : public Results {
 public:
  /// Reads the study on every rank. Collective.
  Job(const World& world, const Arguments& arguments);

  [[nodiscard]] const Study& study() const { return *study_; }
  void replace_study(Study study) { *study_ = std::move(study); }

  /// Takes the output folder, and gives the base case's warnings. For rank 0.
  void open_output(std::span<const std::string> names);
  /// Takes the output folder for a sweep, which SIGTERM may end from then on. Collective.
  void open_for_sweep();
  /// Solves the cases that the output folder lacks, stages the dataset, and notes it in the
  /// summary. Throws RunError in the end if any case failed. Collective.
  void sweep(const SnapshotSink& sink);
  /// Moves the results into place. For rank 0.
  void finish();

 private:
  void require_room() const;
  [[noreturn]] void report_failures(const Failures& failures) const;

  const World* world_;
  std::unique_ptr<Study> study_;
  std::unique_ptr<CaseStore> store_;
  std::optional<Termination> termination_;
};

}  // namespace fluxloop
