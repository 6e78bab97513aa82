#include "core/flux_columns.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

/// Each comes before any that it starts with.
constexpr auto field_words = std::to_array<std::string_view>(
    {"magnetometer", "magnetic", "magnet", "magn", "mag", "field", "feld", "fluxgate", "flux",
     "density", "induction", "strength", "component", "axis", "achse", "total", "measured",
     "motion", "b"});

/// What is left of a word without the `field_words` that are run together before and after an axis.
std::string_view core_of(std::string_view word) {
  const auto strip = [](std::string_view rest) {
    for (const auto* next = field_words.begin(); next != field_words.end();) {
      const bool found = rest.starts_with(*next);
      if (found) rest.remove_prefix(next->size());
      next = found ? field_words.begin() : next + 1;
    }
    return rest;
  };
  const std::string_view rest = strip(word);
  if (rest.empty()) return rest;
  return rest.find_first_of("xyz") == 0 && strip(rest.substr(1)).empty() ? rest.substr(0, 1) : word;
}

}  // namespace

std::vector<std::string> distinguishing_words(std::string_view name) {
  std::string spaced = lower_case(name);
  std::ranges::replace_if(
      spaced,
      [](char c) { return std::string_view("_-.,:()[]").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> words;
  for (const std::string& word : split(spaced, ' ')) {
    if (!core_of(word).empty()) words.emplace_back(core_of(word));
  }
  return words;
}

bool is_missing(std::string_view cell) {
  return std::ranges::any_of(std::array{"", "nan", "na", "n/a", "#n/a", "-"},
                             [&](const char* word) { return equal_ignoring_case(cell, word); });
}

FluxColumns::FluxColumns(const TableReader& table, std::string_view example_unit) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string letter(1, "xyz"[axis]);
    std::vector<std::string> names{"B" + letter, "B_" + letter};
    // Another name counts only with a unit of B, since "x" is a position too.
    const bool has_plain_name = !table.columns_named(names).empty();
    for (const Heading& heading : table.headings()) {
      if (!has_plain_name && column_quantity(heading.unit) == "T" &&
          distinguishing_words(heading.name) == std::vector{letter})
        names.push_back(heading.name);
    }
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
