#pragma once

#include "core/signature_fit.h"

namespace fluxloop::signature {

/// A box around the line of dipoles, along one of the axes, that explains the measurement best.
/// It holds no probe. Throws InputError if the measurement cannot tell where it is.
[[nodiscard]] SourceEstimate locate_sources(const Measurement& measured);

}  // namespace fluxloop::signature
