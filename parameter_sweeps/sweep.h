#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "core/study.h"
#include "core/trainer.h"
#include "parallel/world.h"

namespace fluxloop {

/// Takes the snapshots of each case, by its index, on rank 0 and in `stream_order`.
using SnapshotSink = std::function<void(std::size_t index, const Snapshots&)>;

/// The cases in the order in which they are handed out: those that share work come together.
/// It does not depend on the number of ranks.
[[nodiscard]] std::vector<std::size_t> stream_order(const Study& study);

struct SweepTimes {
  double solving = 0;  ///< The seconds that the ranks spent on cases, summed.
  double wall = 0;
};

/// Solves every case on whichever rank is free, and writes the dataset. `make_model` is called on
/// a rank when it gets its first case, and `sink` may be empty. The journals go beside the dataset,
/// in a folder that every rank must see. Collective; the times are valid on rank 0.
SweepTimes sweep(const World& world, const Study& study,
                 const std::function<std::unique_ptr<FieldModel>()>& make_model,
                 const SnapshotSink& sink, const std::filesystem::path& dataset);

}  // namespace fluxloop
