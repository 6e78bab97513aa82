#pragma once

#include <vector>

#include "core/study.h"

namespace fluxloop {

/// Which cases are kept from the trainer, for testing. A case that differs from a trained one only
/// in its sources would be no test, so whole geometries or sets of materials are held out wherever
/// the design has some that lie between others.
[[nodiscard]] std::vector<bool> hold_out(const Study& study);

}  // namespace fluxloop
