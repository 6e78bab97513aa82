#include "fem/row_map.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "parallel/exchange.h"

namespace fluxloop {
namespace {

/// Sorts the unknowns along Morton's curve, any stretch of which fills a compact region.
void sort_by_place(std::vector<int>& unknowns, std::span<const Point> places) {
  constexpr int bits = 21;
  if (places.empty()) return;
  const Box box = bounding_box(places);
  const double scale = ((1 << bits) - 1) / std::max(box.diagonal(), 1e-300);
  std::vector<std::pair<std::uint64_t, int>> keys;
  keys.reserve(unknowns.size());
  for (const int unknown : unknowns) {
    std::uint64_t key = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto steps =
          static_cast<std::uint64_t>(scale * (places[unknown][axis] - box.low[axis]));
      for (std::size_t bit = 0; bit < bits; ++bit) key |= (steps >> bit & 1) << (3 * bit + axis);
    }
    keys.emplace_back(key, unknown);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, unknowns.begin(), [](const auto& key) { return key.second; });
}

/// Sends each rank the values at its `sent` places, and adds those that come at the `received`.
std::vector<double> transfer(const World& ranks, std::span<const double> values, std::size_t count,
                             std::span<const std::vector<int>> sent,
                             std::span<const std::vector<int>> received, std::size_t size) {
  std::vector<std::vector<double>> lists(sent.size());
  for (std::size_t rank = 0; rank < sent.size(); ++rank) {
    lists[rank].reserve(count * sent[rank].size());
    for (std::size_t start = 0; start < values.size(); start += values.size() / count) {
      for (const int place : sent[rank]) lists[rank].push_back(values[start + place]);
    }
  }
  lists = all_to_all(ranks, std::move(lists));
  std::vector<double> sums(count * size);
  for (std::size_t rank = 0; rank < received.size(); ++rank) {
    const double* next = lists[rank].data();
    for (std::size_t start = 0; start < sums.size(); start += size) {
      for (const int place : received[rank]) sums[start + place] += *next++;
    }
  }
  return sums;
}

}  // namespace

RowMap::RowMap(World ranks, std::span<const std::size_t> keys, std::span<const Point> places)
    : ranks_(std::move(ranks)), rows_(keys.size()), unknowns_at_(ranks_.size()) {
  group_by_holder(keys);
  sort_by_place(unknowns_at_[ranks_.rank()], places);
  find_wanted_rows(keys);

  std::vector<double> sizes(ranks_.size() + 1);
  sizes[ranks_.rank() + 1] = static_cast<double>(unknowns_at_[ranks_.rank()].size());
  ranks_.sum(sizes);
  std::partial_sum(sizes.begin(), sizes.end(), std::back_inserter(starts_));
  const Lists places_there = all_to_all(ranks_, wanted_by_);
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (std::size_t i = 0; i < places_there[rank].size(); ++i)
      rows_[unknowns_at_[rank][i]] = starts_[rank] + places_there[rank][i];
  }
}

// The ranks that have a key meet at the rank that its remainder names.
void RowMap::group_by_holder(std::span<const std::size_t> keys) {
  const std::size_t count = ranks_.size();
  Lists asked(count);
  for (const std::size_t key : keys) asked[key % count].push_back(static_cast<int>(key / count));
  Lists answers = all_to_all(ranks_, std::move(asked));
  std::vector<int> holders;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (int& entry : answers[rank]) {
      if (entry >= std::ssize(holders)) holders.resize(entry + 1, -1);
      if (holders[entry] < 0) holders[entry] = rank;
      entry = holders[entry];
    }
  }
  answers = all_to_all(ranks_, std::move(answers));
  std::vector<std::size_t> read(count);
  for (int unknown = 0; unknown < std::ssize(keys); ++unknown) {
    const std::size_t rank = keys[unknown] % count;
    unknowns_at_[answers[rank][read[rank]++]].push_back(unknown);
  }
}

void RowMap::find_wanted_rows(std::span<const std::size_t> keys) {
  std::vector<std::vector<std::size_t>> wanted(ranks_.size());
  for (int rank = 0; rank < ranks_.rank(); ++rank) {
    for (const int unknown : unknowns_at_[rank]) wanted[rank].push_back(keys[unknown]);
  }
  wanted = all_to_all(ranks_, std::move(wanted));
  std::unordered_map<std::size_t, int> places;
  for (const auto& some : wanted) {
    for (const std::size_t key : some) places[key] = 0;
  }
  wanted_by_.resize(ranks_.size());
  std::vector<int>& own = wanted_by_[ranks_.rank()];
  for (const int unknown : unknowns_at_[ranks_.rank()]) {
    const auto place = static_cast<int>(own.size());
    if (const auto found = places.find(keys[unknown]); found != places.end()) found->second = place;
    own.push_back(place);
  }
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    for (const std::size_t key : wanted[rank]) wanted_by_[rank].push_back(places[key]);
  }
}

RowShare RowMap::share() const {
  return {starts_[ranks_.rank()], starts_[ranks_.rank() + 1], starts_.back()};
}

int RowMap::holder_of(int row) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, row) - starts_.begin() - 1);
}

std::vector<double> RowMap::add_up(std::span<const double> loads, std::size_t count) const {
  return transfer(ranks_, loads, count, unknowns_at_, wanted_by_, share().size());
}

std::vector<double> RowMap::hand_out(std::span<const double> values, std::size_t count) const {
  return transfer(ranks_, values, count, wanted_by_, unknowns_at_, rows_.size());
}

}  // namespace fluxloop
