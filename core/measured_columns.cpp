#include "core/measured_columns.h"

#include <algorithm>
#include <numbers>
#include <set>

#include "core/error.h"
#include "core/flux_columns.h"

namespace fluxloop {
namespace {

MeasuredColumn column_at(const TableReader& table, std::size_t index, UnitSize unit) {
  MeasuredColumn column{index, unit};
  for (const std::string& word : distinguishing_words(table.headings()[index].name)) {
    const auto among = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::count(words, word) > 0;
    };
    if (among({"x", "y", "z"})) {
      column.component = static_cast<Component>(word.back() - 'x');
    } else if (among({"magnitude", "|b|", "absolute", "abs"})) {
      column.component = Component::magnitude;
    } else if (among({"re", "real"})) {
      column.phase = 0;
    } else if (among({"im", "imag", "imaginary"})) {
      column.phase = -std::numbers::pi / 2;
    } else if (among({"amplitude", "rms"})) {
      column.crest = word == "rms" ? std::numbers::sqrt2 : 1;
    } else if (among({"induced"})) {
      column.induced = true;
    } else {
      column.plain = false;
    }
  }
  return column;
}

/// Those that name a component and nothing else, if no two name the same. Beside the components,
/// a magnitude is left out unless it is `wanted`.
std::vector<MeasuredColumn> named_columns(const TableReader& table, const std::string& si_unit,
                                          Component wanted) {
  std::vector<MeasuredColumn> all;
  for (std::size_t index = 0; index < table.headings().size(); ++index) {
    const Heading& heading = table.headings()[index];
    MeasuredColumn column = column_at(table, index, {});
    // A component that holds no numbers is a fault to report, not a column to pass over.
    if (column.plain && column_quantity(heading.unit) == si_unit &&
        (heading.holds_samples || column.component <= Component::z)) {
      column.unit = table.unit_of(index, si_unit).value_or(UnitSize{});
      all.push_back(column);
    }
  }
  const auto is_axis = [](const MeasuredColumn& column) {
    return column.component <= Component::z;
  };
  const bool has_axes = std::ranges::any_of(all, is_axis);
  std::erase_if(all, [&](const MeasuredColumn& column) {
    if (wanted == Component::magnitude) return is_axis(column);
    if (wanted == Component::unnamed) return has_axes && !is_axis(column);
    return column.component != (has_axes ? wanted : Component::unnamed);
  });
  std::set<std::pair<Component, std::optional<double>>> seen;
  for (const MeasuredColumn& column : all) {
    if (!seen.emplace(column.component, column.phase).second) return {};
  }
  return all;
}

}  // namespace

std::vector<MeasuredColumn> measured_columns(const TableReader& table,
                                             const ValidationSettings& settings,
                                             std::optional<std::size_t> times,
                                             std::vector<std::string>& warnings) {
  const auto wanted = static_cast<Component>(
      std::ranges::find(component_names, settings.component) - component_names.begin());
  std::vector<MeasuredColumn> columns;
  if (settings.columns.value.empty())
    columns = named_columns(table, settings.columns.si_unit, wanted);
  if (columns.empty() && !times && settings.columns.interval == 0 &&
      settings.columns.value.empty() && columns_in(table, settings.columns.si_unit).size() > 1) {
    throw InputError(
        "{}: its columns of B do not each name a component. Call them as in Bx_nT,By_nT,Bz_nT, or "
        "pick one with validation.columns.value. Its columns are: {}.",
        table.source(), table.list_columns());
  }
  if (columns.empty()) {
    const auto [index, unit] = value_column(table, settings.columns, times);
    columns.push_back(column_at(table, index, unit));
  }
  for (MeasuredColumn& column : columns) {
    if (wanted == Component::unnamed) break;
    if (column.component != wanted && column.component != Component::unnamed) {
      warnings.push_back(fmt::format(
          "the column \"{}\" is compared with the model's {}, as validation.component says.",
          table.headings()[column.index].text, settings.component));
    }
    column.component = wanted;
  }
  return columns;
}

}  // namespace fluxloop
