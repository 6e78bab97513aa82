#include "core/flux_columns.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {

bool is_missing(std::string_view cell) {
  return std::ranges::any_of(std::array{"", "nan", "na", "n/a", "#n/a", "-"},
                             [&](const char* word) { return equal_ignoring_case(cell, word); });
}

FluxColumns::FluxColumns(const TableReader& table, std::string_view example_unit) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::array names{fmt::format("B{}", "xyz"[axis]), fmt::format("B_{}", "xyz"[axis])};
    const bool last_chance = axis == 2 && !columns_[0] && !columns_[1];
    if (last_chance || !table.columns_named(names).empty())
      columns_[axis] = table.require(names, "T", fmt::format("{}_{}", names[0], example_unit));
  }
}

std::optional<Vector3> FluxColumns::read(TableReader& table) const {
  Vector3 flux{NAN, NAN, NAN};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto& column = columns_[axis];
    if (column && !is_missing(table.text(column->first)))
      flux[axis] = column->second.to_si(table.required_number(column->first));
  }
  if (std::ranges::all_of(flux, [](double value) { return std::isnan(value); }))
    return std::nullopt;
  return flux;
}

}  // namespace fluxloop
