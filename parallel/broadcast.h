#pragma once

#include "parallel/packet.h"
#include "parallel/world.h"

namespace fluxloop {

/// Rank 0's value, on every rank. Collective.
template <typename T>
[[nodiscard]] T of_first_rank(const World& world, const T& value) {
  return unpacked<T>(world.broadcast(packed(value)));
}

}  // namespace fluxloop
