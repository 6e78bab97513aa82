#pragma once

#include "parallel/packet.h"
#include "parallel/world.h"

namespace fluxloop {

/// Rank 0's plain value, on every rank. Collective.
template <typename T>
[[nodiscard]] T of_first_rank(const World& world, const T& value) {
  std::string message;
  pack(message, value);
  message = world.broadcast(message);
  std::string_view rest = message;
  return unpack<T>(rest);
}

/// Likewise for a list of them.
template <typename T>
[[nodiscard]] std::vector<T> of_first_rank(const World& world, const std::vector<T>& values) {
  std::string message;
  pack_list(message, values);
  message = world.broadcast(message);
  std::string_view rest = message;
  return unpack_list<T>(rest);
}

}  // namespace fluxloop
