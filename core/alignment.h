#pragma once

#include "core/prediction.h"

namespace fluxloop {

/// What a row would read if its time were later by `offset`, with the settings' factor where that
/// holds.
[[nodiscard]] double scaled_model(const Observation& row, double offset,
                                  const Prediction& prediction, const ValidationSettings& settings,
                                  bool transient);

/// Throws InputError unless a row falls within the run, so that no solve is spent on such a file.
void require_overlap(const Observations& observations, const Problem& problem,
                     const ValidationSettings& settings);

/// Moves a trace's times to the run's clock, and keeps the rows in the window. Returns the offset,
/// given or fitted. Throws InputError.
[[nodiscard]] double align(Observations& observations, const Prediction& prediction,
                           const ValidationSettings& settings);

}  // namespace fluxloop
