#pragma once

#include <span>

#include "core/relaxation.h"
#include "core/table.h"

namespace fluxloop {

// A harmonic problem has two frames for each frequency: the instant at which its source peaks, and
// that a quarter of a period before. They are the real and the imaginary part of its phasors.

/// The periodic solutions of tau z' + z = cos(omega t), as [frame][time constant].
[[nodiscard]] Relaxation alternate(std::span<const double> frequencies,
                                   std::span<const double> time_constants);

/// Whether a column of this name is an energy or a power, which has a mean and no phasor.
[[nodiscard]] bool is_quadratic(std::string_view name);

/// Gives both frames of each frequency the mean over a period, in a column of such a quantity.
void average_over_periods(std::span<double> frames);

/// A table whose rows run through the frames, with a row for each frequency instead. Energies and
/// powers become their means over a period. Without frequencies it stays as it is.
[[nodiscard]] Table as_phasors(Table table, std::span<const double> frequencies);

}  // namespace fluxloop
