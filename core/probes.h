#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/settings.h"
#include "core/space.h"
#include "core/table_reader.h"

namespace fluxloop {

struct Probes {
  std::vector<std::string> names;
  std::vector<Point> points;
};

/// The columns x, y and (in three dimensions) z of a table, each with its own unit of length.
class PositionColumns {
 public:
  explicit PositionColumns(const TableReader& table, std::size_t dimension = 3);

  /// The position in the table's current row.
  [[nodiscard]] Point read(TableReader& table) const;

 private:
  std::vector<std::pair<std::size_t, UnitSize>> columns_;
};

/// Reads a table with columns such as probe,x_mm,y_mm,z_mm. A probe without a name is called by
/// its row number, from 1.
[[nodiscard]] Probes read_probe_table(TableReader table, std::size_t dimension = 3);

/// Declares `probes`, as a map of positions or a table's path.
[[nodiscard]] std::shared_ptr<const Probes> read_probes(Section& study, std::size_t dimension);

}  // namespace fluxloop
