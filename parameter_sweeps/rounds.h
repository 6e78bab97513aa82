#pragma once

#include <vector>

#include "parallel/world.h"
#include "parameter_sweeps/case_store.h"

namespace fluxloop {

/// Cases that are solved before any of the next round starts.
///
/// A case that kills its process cannot be told from one whose job was killed from outside, so
/// neither counts as failed. But one that was in hand when two jobs ended waits for all the others,
/// and the more jobs ended so, the later it comes and the fewer run beside it.
struct Round {
  /// For rank 0.
  [[nodiscard]] bool holds(const CaseStore& store, std::size_t index) const;

  int suspicion = 0;  ///< The interruptions of its cases, beyond the first.
  int workers = 1;
};

/// The rounds in their order. Tells of the cases that were interrupted. Collective.
[[nodiscard]] std::vector<Round> plan_rounds(const World& world, const CaseStore& store);

}  // namespace fluxloop
