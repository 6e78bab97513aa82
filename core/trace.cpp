#include "core/trace.h"

#include <map>

#include "core/error.h"
#include "core/flux_columns.h"

namespace fluxloop {

std::pair<std::size_t, UnitSize> time_column(const TableReader& table) {
  return table.require(std::array<std::string, 2>{"time", "t"}, "s", "time_s");
}

Trace read_trace(TableReader table) {
  const auto [time, unit] = time_column(table);
  const FluxColumns columns(table, "T");
  const auto names = table.columns_named(std::array<std::string, 2>{"probe", "name"});
  Trace trace;
  std::map<std::string, std::size_t> known;
  while (table.next_row()) {
    const auto flux = columns.read(table);
    if (!flux) continue;
    const auto [entry, is_new] =
        known.try_emplace(std::string(names.empty() ? "" : table.text(names[0])), known.size());
    if (is_new) trace.probes.push_back(entry->first);
    trace.probe_of.push_back(entry->second);
    trace.times.push_back(unit.to_si(table.required_number(time)));
    trace.flux.push_back(*flux);
  }
  if (trace.times.empty()) throw InputError("{}: it has no row with a value of B.", table.source());
  return trace;
}

}  // namespace fluxloop
