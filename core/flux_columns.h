#pragma once

#include <optional>

#include "core/space.h"
#include "core/table_reader.h"

namespace fluxloop {

/// Whether a cell is empty, or holds what spreadsheets and scripts write for a missing value.
[[nodiscard]] bool is_missing(std::string_view cell);

/// The words of a column's name in lower case, less those that only say that it is a magnetic
/// field. "Bx", "Magnetic field x", "MagX" and "X-axis" all give "x".
[[nodiscard]] std::vector<std::string> distinguishing_words(std::string_view name);

/// The columns Bx, By and Bz of a table, each with its own unit. One at least must be there.
class FluxColumns {
 public:
  /// `example_unit` is for messages.
  FluxColumns(const TableReader& table, std::string_view example_unit);

  /// B in the table's current row, with NaN for a missing component; nothing if all are missing.
  [[nodiscard]] std::optional<Vector3> read(TableReader& table) const;

 private:
  std::array<std::optional<std::pair<std::size_t, UnitSize>>, 3> columns_;
};

}  // namespace fluxloop
