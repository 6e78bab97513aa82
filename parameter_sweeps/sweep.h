#pragma once

#include <filesystem>
#include <functional>

#include "core/trainer.h"
#include "parallel/world.h"
#include "parameter_sweeps/case_store.h"
#include "parameter_sweeps/worker.h"

namespace fluxloop {

/// Takes the snapshots of each case, by its index, on rank 0 and in `stream_order`. The stream ends
/// when a case fails.
struct SnapshotSink {
  std::function<void(std::size_t index, const Snapshots&)> take;  ///< It may be empty.
  std::size_t start = 0;  ///< How many at the stream's start it has no need of.
};

struct SweepOutcome {
  std::size_t solved = 0;  ///< The cases that this job finished.
  double solving = 0;      ///< The seconds that the workers spent on those, summed.
  Failures failures;
};

/// Solves each case that the store lacks on whichever rank is free, writes all cases to a
/// dataset, and reads that back. Collective; the outcome is valid on rank 0.
[[nodiscard]] SweepOutcome sweep(const World& world, CaseStore& store, const ModelMaker& make_model,
                                 const SnapshotSink& sink, const std::filesystem::path& dataset);

}  // namespace fluxloop
