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
using SnapshotSink = std::function<void(std::size_t index, const Snapshots&)>;

struct SweepOutcome {
  std::size_t solved = 0;  ///< The cases that this job finished.
  double solving = 0;      ///< The seconds that the workers spent on those, summed.
  Failures failures;
};

/// Solves each case that the store lacks on whichever rank is free, and writes all cases to a
/// dataset. `sink` may be empty. Collective; the outcome is valid on rank 0.
[[nodiscard]] SweepOutcome sweep(const World& world, CaseStore& store, const ModelMaker& make_model,
                                 const SnapshotSink& sink, const std::filesystem::path& dataset);

}  // namespace fluxloop
