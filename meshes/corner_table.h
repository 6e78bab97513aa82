#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace fluxloop {

/// Some corners of a cell, sorted and padded, which name an edge or a face.
using CornerKey = std::array<std::size_t, 4>;
[[nodiscard]] CornerKey corner_key(std::span<const std::size_t> cell, std::span<const int> corners);

/// The numbers of the nodes on edges and faces. It is a table with open addressing, as a map would
/// spend most of its time on allocation.
class CornerTable {
 public:
  /// It grows beyond the `expected` number of keys if need be.
  explicit CornerTable(std::size_t expected);

  /// The number under the key, which is `fresh` if the key is new.
  std::size_t number(const CornerKey& key, std::size_t fresh);

 private:
  void make_room(std::size_t keys);
  std::uint32_t& slot_of(const CornerKey& key);

  std::vector<std::pair<CornerKey, std::size_t>> entries_;
  std::vector<std::uint32_t> slots_;  ///< One more than an entry's place, or zero.
};

}  // namespace fluxloop
