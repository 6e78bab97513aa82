#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/signature_fit.h"

namespace fluxloop::signature {

using Fit = std::function<std::unique_ptr<SignatureFit>(const Measurement&)>;

/// The probes' numbers in a seeded random order, but no more than `most` of them.
[[nodiscard]] std::vector<std::size_t> shuffled_probes(const Measurement& measured, int seed,
                                                       std::size_t most = SIZE_MAX);

/// Fits the whole measurement, and five times more without a fifth of the probes. Collective.
[[nodiscard]] FitOutcome fit_and_cross_validate(const FitRequest& request, const Fit& fit);

}  // namespace fluxloop::signature
