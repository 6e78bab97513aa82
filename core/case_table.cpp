#include "core/case_table.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "core/error.h"
#include "core/table_reader.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::string_view around_a_unit = "_ /([])";
constexpr std::array summary_words{"average", "avg",    "count", "max",     "maximum",
                                   "mean",    "median", "min",   "minimum", "std",
                                   "stdev",   "sum",    "total"};

bool is_headed_by(const std::string& heading, std::string_view key) {
  return equal_ignoring_case(heading.substr(0, key.size()), key) &&
         (heading.size() == key.size() ||
          around_a_unit.find(heading[key.size()]) != std::string_view::npos);
}

/// The parameter with the longest key that heads the column, or null.
const Parameter* parameter_of(const Heading& heading, std::span<const Parameter> known) {
  const Parameter* best = nullptr;
  for (const Parameter& parameter : known) {
    if (is_headed_by(heading.text, parameter.key) &&
        (best == nullptr || parameter.key.size() > best->key.size()))
      best = &parameter;
  }
  return best;
}

/// Ignoring a column that was meant for a setting would leave that at its base value unnoticed.
void refuse_slip(const std::string& source, const Heading& heading,
                 std::span<const Parameter> known) {
  const auto refuse = [&](const std::string& hint) {
    throw InputError("{}: the column \"{}\" is no dotted key of the cases' numbers. {}", source,
                     heading.text, hint);
  };
  for (const Parameter& parameter : known) {
    const std::string last = split(parameter.key, '.').back();
    const bool is_word = std::isalpha(static_cast<unsigned char>(last.front())) != 0;
    if (is_word && is_headed_by(heading.text, last))
      refuse(fmt::format("Write a whole key, such as {}, or rename the column.", parameter.key));
  }
  const std::vector<std::string> keys = keys_of(known);
  const std::size_t dot = heading.name.find('.');
  const bool is_dotted = dot != std::string::npos && dot + 1 < heading.name.size() &&
                         std::isalpha(static_cast<unsigned char>(heading.name[dot + 1])) != 0;
  if (is_dotted || nearest_word(heading.name, keys)) refuse(suggest(heading.name, keys));
}

/// From what follows the key, as in KEY_mm, KEY_S_per_m or KEY (MS/m); or from a row of units.
UnitSize unit_of(const std::string& source, const Heading& heading, const Parameter& parameter) {
  std::string unit = heading.text.substr(parameter.key.size());
  unit.erase(0, unit.find_first_not_of(around_a_unit));
  unit.erase(unit.find_last_not_of(around_a_unit) + 1);
  if (const std::size_t per = lower_case(unit).find("_per_"); per != std::string::npos)
    unit.replace(per, 5, "/");
  if (unit.empty()) unit = heading.unit;
  if (unit.empty() || unit == "-") return {};
  const auto above = [](const std::string& text) { return text.substr(0, text.find('/')); };
  if (depends_on_case(above(unit), above(parameter.unit)) &&
      (std::ranges::none_of(heading.text + unit, ::isupper) ||
       std::ranges::none_of(heading.text + unit, ::islower))) {
    throw InputError(
        "{}: in the column \"{}\", \"{}\" may be milli or mega. Write the heading in mixed case.",
        source, heading.text, unit);
  }
  if (const auto size = unit_size(unit, parameter.unit)) return *size;
  throw InputError("{}: in the column \"{}\", \"{}\" is no unit of {}. {}", source, heading.text,
                   unit, parameter.key,
                   parameter.unit.empty()
                       ? "Leave it out, as this is a pure number."
                       : fmt::format("Use {} or a multiple of it.", parameter.unit));
}

TableReader open_table(const std::string& source, std::string_view content) {
  try {
    return {source, content};
  } catch (const InputError&) {
    throw InputError(
        "{}: no rows of two numbers or more. Give a header such as case,mesh.rail_width_mm and a "
        "row for each case.",
        source);
  }
}

/// A table starts at its first row of two numbers, so a case with fewer would be passed over.
void refuse_short_first_row(const std::string& source, std::string_view content) {
  const TableLayout layout = find_layout(source, content);
  std::size_t short_row = 0;
  std::vector<std::string> cells;
  for (std::size_t number = 1, offset = 0; offset < layout.offset; ++number) {
    const std::string_view line = take_line(content, offset);
    split_cells(line, layout.separator, cells);
    if (cells.empty() || is_comment(line)) continue;
    short_row = std::ranges::any_of(cells, [](auto& cell) { return parse_cell(cell).has_value(); })
                    ? number
                    : 0;
  }
  if (short_row > 0)
    throw InputError("{}:{}: this row has one number only. Fill it, or remove it.", source,
                     short_row);
}

/// A column that holds no setting, such as that of the cases' numbers or names.
struct Labels {
  std::size_t column;
  bool numbered = true;  ///< So far.
};

/// This row's label, if it is one that a spreadsheet's footer has. Below numbered rows that can
/// only be a footer, and is refused.
std::optional<std::string> footer_label(const TableReader& table, std::span<Labels> labels,
                                        bool is_first_row) {
  std::optional<std::string> found;
  for (Labels& label : labels) {
    const std::string_view cell = table.text(label.column);
    const std::string word = lower_case(cell.substr(0, cell.find_last_not_of(".: ") + 1));
    if (!is_first_row && std::ranges::count(summary_words, word) > 0) {
      if (label.numbered)
        table.fail(
            fmt::format("the row \"{}\" sums up the others, and is no case. Remove it.", cell));
      found = cell;
    }
    label.numbered = label.numbered && parse_cell(cell).has_value();
  }
  return found;
}

std::optional<std::string> warning_of_repeats(const std::string& source,
                                              std::span<const Axis> axes) {
  std::map<std::vector<double>, std::size_t> first_rows;
  std::string example;
  const std::size_t rows = axes.front().values.size();
  for (std::size_t row = 1; row <= rows; ++row) {
    std::vector<double> values;
    for (const Axis& axis : axes) values.push_back(axis.values[row - 1]);
    const auto [first, is_new] = first_rows.emplace(std::move(values), row);
    if (!is_new && example.empty())
      example = fmt::format("rows {} and {} of its cases are the same", first->second, row);
  }
  if (example.empty()) return std::nullopt;
  return fmt::format(
      "{}: {}, and only {} of the {} differ. A repeat is solved again, and may test a model on a "
      "case that it was trained on. Keep one of each.",
      source, example, first_rows.size(), rows);
}

}  // namespace

CaseTable read_case_table(const std::string& source, std::string_view content,
                          std::span<const Parameter> known) {
  TableReader table = open_table(source, content);
  std::vector<Axis> axes;
  std::vector<std::pair<std::size_t, UnitSize>> columns;
  std::vector<Labels> labels;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    const Heading& heading = table.headings()[column];
    if (const Parameter* parameter = parameter_of(heading, known)) {
      axes.push_back({*parameter, fmt::format("{}, column {}", source, column + 1)});
      columns.emplace_back(column, unit_of(source, heading, *parameter));
    } else {
      refuse_slip(source, heading, known);
      labels.push_back({column});
    }
  }
  if (axes.empty()) {
    throw InputError("{}: no column is headed by a dotted key, such as {}. Its columns are: {}.",
                     source, known.back().key, table.list_columns());
  }
  refuse_short_first_row(source, content);
  std::optional<std::string> footer;
  while (table.next_row()) {
    footer = footer_label(table, labels, axes.front().values.empty());
    if (axes.front().values.size() == Design::max_cases)
      table.fail(fmt::format("there are more cases than the limit of {}.", Design::max_cases));
    for (std::size_t i = 0; i < axes.size(); ++i)
      axes[i].values.push_back(columns[i].second.to_si(table.required_number(columns[i].first)));
  }
  std::vector<std::string> warnings;
  if (footer) {
    warnings.push_back(fmt::format(
        "{}: the last row, \"{}\", is taken as a case. Remove it if it sums up the others.", source,
        *footer));
  }
  if (auto repeats = warning_of_repeats(source, axes)) warnings.push_back(std::move(*repeats));
  return {std::move(axes), std::move(warnings)};
}

}  // namespace fluxloop
