#pragma once

#include <memory>

#include "surrogate/signature/cnn.h"
#include "surrogate/signature/settings.h"

namespace fluxloop::signature {

/// Trains the network in LibTorch with RMSprop, on the mean squared error plus an L2 term.
[[nodiscard]] std::unique_ptr<Cnn> train_cnn(const CnnSettings& settings, const Box& sources,
                                             const Measurement& all, int seed);

}  // namespace fluxloop::signature
