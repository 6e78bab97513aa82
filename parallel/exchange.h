#pragma once

#include "parallel/packet.h"
#include "parallel/world.h"

namespace fluxloop {

/// From a value for each rank, to the value that each rank had for this one. Collective.
template <typename T>
[[nodiscard]] std::vector<T> all_to_all(const World& ranks, std::vector<T> values) {
  std::vector<std::string> messages(values.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank != ranks.rank() && !values[rank].empty()) pack(messages[rank], values[rank]);
  }
  messages = ranks.exchange(messages);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (rank != ranks.rank())
      values[rank] = messages[rank].empty() ? T() : unpacked<T>(messages[rank]);
  }
  return values;
}

}  // namespace fluxloop
