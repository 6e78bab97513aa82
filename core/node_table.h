#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/hdf5.h"

namespace fluxloop {

/// A row of single-precision numbers for each node of a space. Rows are kept in pages of nodes that
/// lie close together, and a stored table reads a page when it is first needed, so that a few
/// probes cost little however large the table is. Pages of zeros take no room. Reading is
/// thread-safe.
class NodeTable {
 public:
  /// Of zeros. `nodes` are those along each axis of a grid, or {count, 1, 1}.
  NodeTable(const std::array<std::size_t, 3>& nodes, std::size_t width);
  /// Of an array that `save` wrote. Damage to it is an InputError when it is met.
  NodeTable(const std::array<std::size_t, 3>& nodes, std::size_t width, hdf5::Object array);
  void save(const hdf5::Object& group, const std::string& path) const;

  [[nodiscard]] std::size_t width() const { return width_; }
  /// Empty if the row's page holds only zeros.
  [[nodiscard]] std::span<const float> row(std::size_t node) const;
  /// For a table that is not a stored one.
  [[nodiscard]] std::span<float> writable_row(std::size_t node);

 private:
  /// A node's page, and its row there.
  [[nodiscard]] std::pair<std::size_t, std::size_t> locate(std::size_t node) const;
  [[nodiscard]] const std::vector<float>& page(std::size_t index) const;

  std::array<std::size_t, 3> nodes_;
  std::array<std::size_t, 3> pages_along_;
  std::size_t width_;
  std::optional<hdf5::Object> stored_;
  mutable std::vector<std::vector<float>> pages_;
  mutable std::vector<std::once_flag> read_;
};

}  // namespace fluxloop
