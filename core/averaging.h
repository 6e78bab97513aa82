#pragma once

#include "core/waveform.h"

namespace fluxloop {

/// A long record with each run of samples replaced by its mean, wherever the run is straight to
/// within its own noise, and all that this removes passes for noise. Edges, spikes and ripples keep
/// their samples, and a short record stays as it is.
/// The noise of a gigasample record drives currents that no solver can follow, and no device has.
[[nodiscard]] Waveform averaged(Waveform record);

}  // namespace fluxloop
