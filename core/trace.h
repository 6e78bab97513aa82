#pragma once

#include <string>
#include <vector>

#include "core/space.h"
#include "core/table_reader.h"

namespace fluxloop {

/// B against time at named probes, a row for each sample.
struct Trace {
  std::vector<std::string> probes;  ///< Each name once. It is empty if the table names none.
  std::vector<std::size_t> probe_of;
  std::vector<double> times;
  std::vector<Vector3> flux;  ///< In T; NaN where a component is missing.
};

/// The one column of times, and its unit. Throws InputError.
[[nodiscard]] std::pair<std::size_t, UnitSize> time_column(const TableReader& table);

/// Reads a table with columns such as probe,time_ms,Bz_mT. Throws InputError.
[[nodiscard]] Trace read_trace(TableReader table);

}  // namespace fluxloop
