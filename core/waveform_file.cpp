#include "core/waveform_file.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.h"
#include "core/table_reader.h"
#include "core/text.h"

namespace fluxloop {
namespace {

struct ColumnChoice {
  std::string key;      ///< The setting that picks the column.
  std::string given;    ///< A name, a number from 1, or empty to go by the unit.
  std::string si_unit;  ///< Empty to take the numbers as they stand.
};

[[noreturn]] void ask_for_columns(const TableReader& table, std::string_view cause) {
  throw InputError(
      "{}: {}. Its columns are: {}. Put units in the header, as in time_s,current_A, "
      "or pick the columns, which are in s and A if they name no unit: waveform: {{file: {}, time: "
      "1, value: 2, factor: 1}}",
      table.source(), cause, table.list_columns(),
      std::filesystem::path(table.source()).filename().string());
}

std::pair<std::size_t, UnitSize> pick_column(const TableReader& table, const ColumnChoice& choice) {
  std::vector<std::size_t> found;
  const bool numbered = choice.given.size() < 9 && std::ranges::all_of(choice.given, ::isdigit);
  for (std::size_t i = 0; numbered && i < table.headings().size(); ++i) {
    const auto has_unit = [&] {
      return choice.si_unit.empty() ? !table.unit_of(i, "s")
                                    : table.unit_of(i, choice.si_unit).has_value();
    };
    if (choice.given.empty() ? has_unit() : std::stoul(choice.given) == i + 1) {
      found.push_back(i);
    }
  }
  if (!numbered) found = table.columns_named({&choice.given, 1});
  if (found.size() != 1) {
    const char* count = found.empty() ? "no" : "more than one";
    ask_for_columns(
        table, choice.given.empty()
                   ? fmt::format("it has {} {} column in {}", count, choice.key, choice.si_unit)
                   : fmt::format("it has {} column \"{}\"", count, choice.given));
  }
  const Heading& heading = table.headings()[found[0]];
  if (heading.unit.empty() || choice.si_unit.empty()) return {found[0], {}};
  const auto unit = table.unit_of(found[0], choice.si_unit);
  if (!unit) {
    throw InputError(
        "{}: the {} column \"{}\" is in {}, not in {}. Pick another, or give a factor "
        "that converts it, such as 1e5 A/V.",
        table.source(), choice.key, heading.text, heading.unit, choice.si_unit);
  }
  return {found[0], *unit};
}

Waveform read_waveform(TableReader table, const ColumnChoice& time, const ColumnChoice& value) {
  const auto [time_column, time_unit] = pick_column(table, time);
  const auto [value_column, value_unit] = pick_column(table, value);
  if (time_column == value_column) ask_for_columns(table, "time and value are the same column");
  Waveform waveform;
  while (table.next_row()) {
    const double now = time_unit.to_si(table.required_number(time_column));
    if (!waveform.times.empty() && now <= waveform.times.back()) {
      table.fail(
          fmt::format("the time {:g} s does not come after {:g} s. Sort the rows by time, "
                      "with each time once.",
                      now, waveform.times.back()));
    }
    waveform.times.push_back(now);
    waveform.values.push_back(value_unit.to_si(table.required_number(value_column)));
  }
  if (waveform.times.size() < 2) {
    throw InputError("{}: a waveform needs at least two samples.", table.source());
  }
  return waveform;
}

/// The SI unit that a factor such as "1e5 A/V" converts from; "A" for a pure number.
std::string measured_unit(const Node* factor) {
  const std::size_t slash = factor != nullptr ? factor->text.find('/') : std::string::npos;
  if (slash == std::string::npos) return "A";
  return unit_size(factor->text.substr(slash + 1), "T") ? "T" : "V";
}

/// `si_unit` is "A", or empty for a pure number.
CurrentSource read_source(Section& section, const std::string& key, const std::string& si_unit) {
  std::filesystem::path file;
  ColumnChoice time{"time", "", "s"};
  ColumnChoice value{"value", "", si_unit};
  CurrentSource current;
  const Node* given = section.peek(key);
  if (given != nullptr && given->kind == Node::Kind::map) {
    section.section(key, Role::none, [&](Section& columns) {
      columns.add("file", file,
                  {.required = true, .doc = "The table, if its columns must be picked."});
      columns.add(time.key, time.given,
                  {.doc = "The column of times, by name or by number from 1; in s if it names no "
                          "unit. By default the only column in a unit of time."});
      columns.add(value.key, value.given,
                  {.doc = "The column of values, likewise. By default the only column in a unit "
                          "that the factor turns into A."});
      if (!si_unit.empty()) value.si_unit = measured_unit(columns.peek("factor"));
      const std::string unit = value.si_unit == si_unit ? "" : "A/" + value.si_unit;
      // Without a factor these are the same settings as with the path alone.
      columns.set_role(columns.peek("factor") != nullptr ? Role::source : Role::none);
      columns.add("factor", current.factor,
                  {.unit = unit,
                   .doc = "Turns the values into a current: a pure number, or a probe's factor "
                          "in A/V or A/T. A column that names no unit is taken as SI."});
    });
  } else {
    section.add(key, file,
                {.required = true,
                 .doc = "A table of the total current against time, such as time_s,current_A. It "
                        "is interpolated linearly, and the fields are zero before it starts."});
  }
  current.file = file.string();
  current.samples = section.files().get<Waveform>(
      join(std::array{current.file, time.given, value.given, value.si_unit}, "\n"), [&] {
        return read_waveform({file, section.files().text(file)}, time, value);
      });
  return current;
}

}  // namespace

CurrentSource read_current(Section& section, const std::string& key) {
  return read_source(section, key, "A");
}

CurrentSource read_multiplier(Section& section, const std::string& key) {
  return read_source(section, key, "");
}

void require_coverage(const CurrentSource& current, double end, const std::string& where) {
  const std::vector<double>& times = current.samples->times;
  constexpr double one_sample = 1 + 1e-6;
  // In a sparse table the last interval can be long, so the mean one bounds it.
  const double interval =
      std::min(times.back() - times[times.size() - 2],
               (times.back() - times.front()) / static_cast<double>(times.size() - 1));
  if (end - times.back() > one_sample * interval) {
    throw InputError(
        "{}: the waveform in {} ends at {:g} s, more than one sample before the run "
        "ends at {:g} s. Add samples, or shorten time.end.",
        where, current.file, times.back(), end);
  }
  if (times.front() > one_sample * (times[1] - times[0]) && current.samples->values.front() != 0) {
    throw InputError(
        "{}: the waveform in {} starts at {:g} s, more than one sample after the run "
        "starts at 0 s. Add samples, or shift its times.",
        where, current.file, times.front());
  }
  if (current.samples->peak(end) == 0) {
    throw InputError(
        "{}: the waveform in {} is zero until the run ends at {:g} s. Check its "
        "columns and their units.",
        where, current.file, end);
  }
}

}  // namespace fluxloop
