#pragma once

#include <span>
#include <vector>

#include "core/space.h"
#include "parallel/world.h"

namespace fluxloop {

/// The rows of a matrix that one rank holds.
struct RowShare {
  int begin = 0;
  int end = 0;
  int total = 0;

  [[nodiscard]] int size() const { return end - begin; }
  [[nodiscard]] bool holds(int row) const { return row >= begin && row < end; }
};

/// Gives a row to each unknown of the ranks' pieces of a mesh. The lowest rank that has an unknown
/// holds its row. Sums are taken in the order of the ranks, so that they repeat to the last bit.
class RowMap {
 public:
  /// An unknown has the same key on every rank that has it. If there are `places`, a rank's rows
  /// follow a curve through them. Collective.
  RowMap(World ranks, std::span<const std::size_t> keys, std::span<const Point> places);

  [[nodiscard]] const World& ranks() const { return ranks_; }
  [[nodiscard]] RowShare share() const;
  [[nodiscard]] int row_of(int unknown) const { return rows_[unknown]; }
  [[nodiscard]] int holder_of(int row) const;

  /// From `count` vectors by unknown, to their sums over the ranks by own row. Collective.
  [[nodiscard]] std::vector<double> add_up(std::span<const double> loads, std::size_t count) const;
  /// From vectors by own row, to their values at every unknown. Collective.
  [[nodiscard]] std::vector<double> hand_out(std::span<const double> values,
                                             std::size_t count) const;

 private:
  using Lists = std::vector<std::vector<int>>;

  void group_by_holder(std::span<const std::size_t> keys);
  void find_wanted_rows(std::span<const std::size_t> keys);

  World ranks_;
  std::vector<int> rows_;
  std::vector<int> starts_;  ///< The first row of each rank, and the end of the last one's.
  Lists unknowns_at_;        ///< By rank: those of this one's unknowns whose rows it holds.
  Lists wanted_by_;          ///< By rank: its unknowns' places among this one's rows.
};

}  // namespace fluxloop
