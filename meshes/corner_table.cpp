#include "meshes/corner_table.h"

#include <algorithm>
#include <bit>

namespace fluxloop {

CornerKey corner_key(std::span<const std::size_t> cell, std::span<const int> corners) {
  CornerKey key;
  key.fill(SIZE_MAX);
  for (std::size_t i = 0; i < corners.size(); ++i) key.at(i) = cell[corners[i]];
  std::ranges::sort(key);
  return key;
}

CornerTable::CornerTable(std::size_t expected) {
  make_room(expected);
}

void CornerTable::make_room(std::size_t keys) {
  slots_.assign(std::bit_ceil(2 * keys + 4), 0);
  entries_.reserve(slots_.size() / 2);
  for (std::uint32_t i = 0; i < entries_.size(); ++i) slot_of(entries_[i].first) = i + 1;
}

std::size_t CornerTable::number(const CornerKey& key, std::size_t fresh) {
  if (2 * entries_.size() >= slots_.size()) make_room(entries_.size());
  std::uint32_t& slot = slot_of(key);
  if (slot == 0) {
    entries_.emplace_back(key, fresh);
    slot = static_cast<std::uint32_t>(entries_.size());
  }
  return entries_[slot - 1].second;
}

std::uint32_t& CornerTable::slot_of(const CornerKey& key) {
  std::size_t hash = 0;
  for (const std::size_t corner : key) hash = std::rotl((hash ^ corner) * 0x9e3779b97f4a7c15, 32);
  for (;; ++hash) {
    std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    // The arrays' own == calls memcmp, which is slower for so few bytes.
    if (slot == 0 || std::ranges::equal(entries_[slot - 1].first, key, std::equal_to<>()))
      return slot;
  }
}

}  // namespace fluxloop
