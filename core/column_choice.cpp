#include "core/column_choice.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

#include "core/error.h"
#include "core/table_notes.h"
#include "core/text.h"

namespace fluxloop {
namespace {

using Columns = std::vector<std::size_t>;

/// What probes and instruments give in the place of the quantity itself.
constexpr std::array<std::string_view, 3> signal_units{"V", "A", "T"};

template <typename Test>
Columns columns_where(const TableReader& table, const Test& test) {
  Columns found;
  for (std::size_t i = 0; i < table.headings().size(); ++i) {
    if (table.headings()[i].holds_samples && test(table.headings()[i])) found.push_back(i);
  }
  return found;
}

std::optional<std::size_t> as_number(std::string_view text) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  if (text.empty() || text.size() > 8 || !std::ranges::all_of(text, is_digit)) return std::nullopt;
  return std::stoul(std::string(text));
}

/// The columns that a setting may mean. "column 2" and "named 2" each have one meaning; "2" has
/// both, of which the unit may rule one out.
Columns meanings_of(const TableReader& table, const std::string& given, std::string_view si_unit) {
  const auto after = [&](std::string_view word) {
    return given.starts_with(word) ? given.substr(word.size()) : given;
  };
  Columns found = table.columns_named(std::array{given, after("named ")});
  if (const auto number = as_number(after("column "));
      number && *number >= 1 && *number <= table.headings().size() &&
      std::ranges::count(found, *number - 1) == 0) {
    found.push_back(*number - 1);
  }
  Columns fitting = found;
  std::erase_if(fitting, [&](std::size_t i) {
    const auto quantity = column_quantity(table.headings()[i].unit);
    return quantity && quantity != si_unit;
  });
  return fitting.size() == 1 ? fitting : found;
}

/// How a setting names a column: by its name if that is plain and means no other.
std::string pick_of(const TableReader& table, std::size_t column) {
  const std::string& name = table.headings()[column].name;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == ' ' || c == '_';
  };
  if (!name.empty() && !as_number(name) && std::ranges::all_of(name, is_plain) &&
      table.columns_named({&name, 1}).size() == 1) {
    return name;
  }
  const std::string number = std::to_string(column + 1);
  return table.columns_named({&number, 1}).empty() ? number : "column " + number;
}

/// The part of the setting that would give the times. Capitals stand for what only the user knows.
std::string proposed_times(const TableReader& table, const ColumnChoice& choice, Columns& taken) {
  taken = choice.time.empty() ? Columns{} : meanings_of(table, choice.time, "s");
  if (taken.empty() && choice.interval == 0) taken = columns_in(table, "s");
  if (taken.empty() && choice.interval == 0) taken = columns_where(table, names_time);
  if (taken.empty() && choice.interval == 0) {
    const auto all = columns_where(table, [](const Heading&) { return true; });
    const auto with_units = columns_where(
        table, [](const Heading& heading) { return column_quantity(heading.unit).has_value(); });
    if (all.size() > 1 && (with_units.empty() || table.headings()[all[0]].counts)) taken = {all[0]};
  }
  taken.resize(std::min<std::size_t>(taken.size(), 1));
  std::vector<std::string> parts;
  if (!taken.empty()) parts.push_back("time: " + pick_of(table, taken[0]));
  const auto is_count = [](const Heading& heading) {
    return heading.counts && column_quantity(heading.unit) != "s";
  };
  if (choice.interval > 0) {
    parts.push_back("interval: " + with_unit(choice.interval, "s"));
  } else if (taken.empty() || is_count(table.headings()[taken[0]])) {
    parts.emplace_back("interval: SECONDS");
  }
  return join(parts);
}

/// Likewise for the values, from among the columns that are not `taken`.
std::string proposed_values(const TableReader& table, const ColumnChoice& choice,
                            const Columns& taken) {
  Columns found;
  const auto consider = [&](Columns columns) {
    std::erase_if(columns, [&](std::size_t i) { return std::ranges::count(taken, i) > 0; });
    if (found.empty()) found = std::move(columns);
  };
  if (!choice.value.empty()) consider(meanings_of(table, choice.value, choice.si_unit));
  consider(columns_in(table, choice.si_unit));
  consider(columns_where(table, [](const Heading& heading) {
    return std::ranges::count(signal_units, column_quantity(heading.unit).value_or("")) > 0;
  }));
  consider(columns_where(table, [](const Heading&) { return true; }));
  if (found.empty()) return "value: COLUMN";
  std::string text = "value: " + (found.size() == 1 ? pick_of(table, found[0]) : "COLUMN");
  const std::string& unit = table.headings()[found[0]].unit;
  const std::string& wanted = choice.purpose.si_unit;
  const auto quantity = column_quantity(unit);
  if (quantity && quantity != choice.si_unit) {
    if (quantity != wanted)
      text += fmt::format(", factor: NUMBER {}/{}", wanted.empty() ? "1" : wanted, unit);
  } else if (choice.si_unit != wanted || choice.factor != 1) {
    text += fmt::format(", factor: {:g}", choice.factor);
    if (choice.si_unit != wanted)
      text += fmt::format(" {}/{}", wanted.empty() ? "1" : wanted, choice.si_unit);
  }
  return text;
}

[[noreturn]] void ask_for_columns(const TableReader& table, const ColumnChoice& choice,
                                  std::string_view cause) {
  const ColumnPurpose& purpose = choice.purpose;
  Columns taken;
  const std::string times = proposed_times(table, choice, taken);
  const std::string picks = times + ", " + proposed_values(table, choice, taken);
  const bool has_blanks = std::ranges::any_of(
      std::array{"COLUMN", "NUMBER", "SECONDS"},
      [&](const char* blank) { return picks.find(blank) != std::string::npos; });
  throw InputError(
      "{}: {}. Its columns are: {}. A header such as {} needs no setting, and a picked column "
      "with no unit is taken as SI. {}:\n  {}: {{{}{}}}",
      table.source(), cause, table.list_columns(), purpose.header,
      has_blanks ? "Fill in the capitals, and set" : "If these are the right columns, set",
      purpose.key, purpose.file.empty() ? "" : fmt::format("file: {}, ", purpose.file), picks);
}

std::size_t picked(const TableReader& table, const ColumnChoice& choice, const std::string& given,
                   std::string_view si_unit) {
  const Columns found = meanings_of(table, given, si_unit);
  if (found.size() == 1) return found[0];
  if (found.empty()) ask_for_columns(table, choice, fmt::format("it has no column \"{}\"", given));
  ask_for_columns(
      table, choice,
      as_number(given)
          ? fmt::format("{0} is the number of one column and the name of another; write "
                        "\"column {0}\" or \"named {0}\"",
                        given)
          : fmt::format("it has more than one column \"{}\"", given));
}

std::size_t only(const TableReader& table, const ColumnChoice& choice, const Columns& found,
                 std::string_view what) {
  if (found.size() == 1) return found[0];
  ask_for_columns(table, choice,
                  fmt::format("it has {} {}", found.empty() ? "no" : "more than one", what));
}

/// The SI unit that a factor such as "1e5 A/V" converts from.
std::string unit_before(const Node* factor, const std::string& si_unit) {
  const std::size_t slash = factor != nullptr ? factor->text.find('/') : std::string::npos;
  if (slash == std::string::npos) return si_unit;
  const auto quantity = column_quantity(std::string_view(factor->text).substr(slash + 1));
  return std::string(quantity && std::ranges::count(signal_units, *quantity) > 0 ? *quantity : "V");
}

/// Whether a heading mentions a multiple of a signal's unit, as "CH1 (mV rms)" and "I [nA]" do.
bool mentions_multiple(const std::string& heading) {
  static const std::regex multiple(
      "(^|[^a-z])(f|p|n|u|\u00b5|\u03bc|m|k|pico|nano|micro|milli|kilo|mega)"
      "(v|a|t|g|volts?|amps?|amperes?|teslas?|gauss)(rms|pk|pp|p|dc|ac)?([^a-z]|$)",
      std::regex::icase);
  return std::regex_search(heading, multiple);
}

}  // namespace

void ColumnChoice::read(Section& section, Role role) {
  section.add("time", time,
              {.doc = "The column of times, by name or by number from 1; in s if it names no "
                      "unit. By default the only column in a unit of time."});
  section.add("value", value,
              {.doc = "The column of values, likewise. By default the unit tells which."});
  const Node* given = section.peek("factor");
  has_factor = given != nullptr;
  si_unit = unit_before(given, purpose.si_unit);
  const bool converts = given != nullptr && given->text.find('/') != std::string::npos;
  const std::string above = purpose.si_unit.empty() ? "1" : purpose.si_unit;
  const std::string unit = converts ? above + '/' + si_unit : "";
  const std::string doc = fmt::format(
      "Turns the values into {0}: a pure number, or a probe's factor such as {1}/V. A column that "
      "names no unit is taken as SI.",
      purpose.noun, above);
  // Without a factor these are the same settings as with the path alone.
  section.set_role(given != nullptr ? role : Role::none);
  section.add("factor", factor, {.unit = unit, .doc = doc});
  // A model is tied to these through the samples that they give.
  section.set_role(Role::none);
  section.add(
      "interval", interval,
      {.unit = "s",
       .minimum = 0,
       .doc = "The time between samples, for a table with no usable times. It multiplies the "
              "count in the column `time`, or else the row's number from 0."});
  section.add("start", start, {.unit = "s", .doc = "Is added to every time of the table."});
}

std::vector<std::size_t> columns_in(const TableReader& table, std::string_view si_unit) {
  return columns_where(
      table, [&](const Heading& heading) { return column_quantity(heading.unit) == si_unit; });
}

TimeColumn::TimeColumn(const TableReader& table, const ColumnChoice& choice)
    : clock_{choice.start, choice.interval > 0 ? choice.interval : 1} {
  if (choice.interval > 0 && choice.time.empty()) return;
  column_ = choice.time.empty() ? only(table, choice, columns_in(table, "s"), "time column in s")
                                : picked(table, choice, choice.time, "s");
  const Heading& heading = table.headings()[*column_];
  const auto unit = table.unit_of(*column_, "s");
  if (choice.interval > 0) {
    if (!unit) return;
    throw InputError(
        "{}: the column \"{}\" gives times already. Remove {}.interval; or remove {}.time, to "
        "count the rows.",
        table.source(), heading.text, choice.purpose.key, choice.purpose.key);
  }
  if (!unit && heading.counts) {
    ask_for_columns(table, choice,
                    fmt::format("column {} rises by one from row to row, so it may count samples. "
                                "Give their interval, which is 1 s if these are seconds",
                                *column_ + 1));
  }
  if (!unit && !heading.unit.empty()) {
    throw InputError(
        "{}: the time column \"{}\" is in {}, which is no unit of time. Pick another, or give "
        "what one of these lasts as {}.interval.",
        table.source(), heading.text, heading.unit, choice.purpose.key);
  }
  unit_ = unit.value_or(UnitSize{});
}

double TimeColumn::read(TableReader& table) {
  return clock_.time_of(column_ ? unit_.to_si(table.required_number(*column_)) : row_++);
}

std::pair<std::size_t, UnitSize> value_column(const TableReader& table, const ColumnChoice& choice,
                                              std::optional<std::size_t> times) {
  const bool pure = choice.si_unit.empty();
  const auto by_unit = [&] {
    if (!pure) {
      return only(table, choice, columns_in(table, choice.si_unit),
                  "value column in " + choice.si_unit);
    }
    const auto others = [&](bool with_unit) {
      Columns found = columns_where(
          table, [&](const Heading& heading) { return heading.unit.empty() != with_unit; });
      std::erase(found, times);
      return found;
    };
    // A column with a unit is looked at only if there is no other, to say what is wrong with it.
    return only(table, choice, others(others(false).empty()), "column of pure numbers");
  };
  const std::size_t column =
      choice.value.empty() ? by_unit() : picked(table, choice, choice.value, choice.si_unit);
  if (column == times) ask_for_columns(table, choice, "time and value are the same column");
  const Heading& heading = table.headings()[column];
  if (heading.unit.empty()) return {column, {}};
  if (const auto unit = table.unit_of(column, choice.si_unit)) return {column, *unit};
  if (!column_quantity(heading.unit)) {
    // The brackets hold a remark, or a unit that only the user's factor can convert.
    const bool is_multiple = mentions_multiple(heading.text);
    if (choice.has_factor && !is_multiple) return {column, {}};
    throw InputError(
        "{}: the value column \"{}\" is in \"{}\", which is no unit of {}. Write one, or {}give "
        "{}.factor.",
        table.source(), heading.text, heading.unit, choice.purpose.noun,
        is_multiple ? "remove it and " : "", choice.purpose.key);
  }
  const bool is_field = pure && column_quantity(heading.unit) == "T";
  ask_for_columns(
      table, choice,
      fmt::format("the value column \"{}\" is in {}, {}", heading.text, heading.unit,
                  !pure      ? fmt::format("not in {}, so a factor must convert it", choice.si_unit)
                  : is_field ? "but it must be a pure number, which multiplies applied_field. "
                               "Divide it by that field's size, in the file or by a factor"
                             : "but it must be a pure number, so a factor must convert it"));
}

}  // namespace fluxloop
