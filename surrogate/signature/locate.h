#pragma once

#include "core/signature.h"

namespace fluxloop::signature {

/// A box around the line of dipoles, along one of the axes, that explains the measurement best.
/// It holds no probe.
[[nodiscard]] Box locate_sources(const Measurement& measured);

}  // namespace fluxloop::signature
