#pragma once

#include <memory>

#include "app/results.h"
#include "core/study.h"
#include "parameter_sweeps/sweep.h"

namespace fluxloop {

inline constexpr const char* dataset_name = "dataset.h5";

/// The results of a command on a study.
class Job : public Results {
 public:
  /// Reads the study on every rank. Collective.
  Job(const World& world, const Arguments& arguments);

  [[nodiscard]] const Study& study() const { return *study_; }
  void replace_study(Study study) { *study_ = std::move(study); }

  void open_output(std::span<const std::string> names) { open(study_->files(), names); }
  /// Solves every case into the staged dataset, and notes it in the summary. Collective.
  void sweep(const SnapshotSink& sink);
  void finish() { commit(study_->resolved()); }

 private:
  const World* world_;
  std::unique_ptr<Study> study_;
};

}  // namespace fluxloop
