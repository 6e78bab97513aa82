#pragma once

#include <filesystem>

#include "parallel/world.h"
#include "parameter_sweeps/case_store.h"

namespace fluxloop {

/// Writes the dataset of the store's study, and waits until its cases are on the disk. Rank 0 lays
/// the file out, and each rank fills an equal run of its rows. Those of the `failures`, which only
/// rank 0 need know, are padding. Collective.
void assemble_dataset(const World& world, const CaseStore& store, const Failures& failures,
                      const std::filesystem::path& path);

}  // namespace fluxloop
