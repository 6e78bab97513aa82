#include "core/table_notes.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace fluxloop {
namespace {

using Cells = std::span<const std::string>;

/// Fewer rows that rise by one may as well be times.
constexpr std::size_t fewest_counts = 3;

enum class Note { none, time_unit, value_unit, start, interval };

Note note_in(std::string_view cell) {
  std::string key = lower_case(cell.substr(0, cell.find_first_of("([:=")));
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  if (key.ends_with("units")) key.pop_back();
  const auto among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, key) > 0;
  };
  if (among({"horizontalunit", "xunit", "timeunit"})) return Note::time_unit;
  if (among({"verticalunit", "yunit", "unit"})) return Note::value_unit;
  if (among({"start", "t0"})) return Note::start;
  if (among({"increment", "sampleinterval"})) return Note::interval;
  return Note::none;
}

std::string_view cell_at(Cells cells, std::size_t column) {
  return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

/// What follows a note's key: in its own cell after a colon, or else in the next.
std::string_view value_after(Cells cells, std::size_t key) {
  const std::size_t mark = cells[key].find_first_of(":=");
  const auto own = mark == std::string::npos ? "" : trim(cell_at(cells, key).substr(mark + 1));
  return own.empty() ? cell_at(cells, key + 1) : own;
}

/// Whether the column's cells are whole numbers, and whether they also rise by one.
std::pair<bool, bool> whole_and_counting(const Rows& rows, std::size_t column) {
  const double first = parse_cell(cell_at(rows.front(), column)).value_or(NAN);
  bool counting = rows.size() >= fewest_counts;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value = parse_cell(cell_at(rows[i], column)).value_or(NAN);
    if (value != std::floor(value)) return {false, false};
    counting = counting && value == first + static_cast<double>(i);
  }
  return {true, counting};
}

void describe_columns(const Rows& rows, std::vector<Heading>& headings) {
  for (std::size_t i = 0; i < headings.size(); ++i) {
    headings[i].holds_samples = std::ranges::any_of(
        rows, [&](Cells cells) { return parse_cell(cell_at(cells, i)).has_value(); });
    headings[i].counts = whole_and_counting(rows, i).second;
  }
  // Without a header, settings may stand beside the samples as a key and a value.
  for (const Cells cells : rows) {
    for (std::size_t i = 0; i + 1 < headings.size(); ++i) {
      if (headings[i + 1].text.empty() && note_in(cell_at(cells, i)) != Note::none)
        headings[i + 1].holds_samples = false;
    }
  }
}

/// The column that a signal is drawn against: the one named for time, or else the first.
Heading* abscissa(std::span<Heading> headings) {
  auto found = std::ranges::find_if(headings, [](const Heading& heading) {
    return heading.holds_samples && names_time(heading);
  });
  if (found == headings.end()) found = std::ranges::find_if(headings, &Heading::holds_samples);
  return found == headings.end() ? nullptr : &*found;
}

bool lacks_unit(const Heading& heading) {
  return heading.holds_samples && heading.unit.empty() && !heading.counts;
}

/// Gives the unit in a column of text to the run of columns on one side of it; false if none takes
/// it. An unknown unit is given too, so that its numbers cannot pass for SI.
bool spread_unit(std::size_t text, const std::string& unit, int step,
                 std::vector<Heading>& headings) {
  const Heading* across = abscissa(headings);
  bool taken = false;
  for (std::size_t i = text + step;
       i < headings.size() && headings[i].holds_samples && headings[i].unit.empty(); i += step) {
    if (taken && (column_quantity(unit) == "s" || (step < 0 && &headings[i] == across))) break;
    if (names_time(headings[i]) && column_quantity(unit) != "s") break;
    headings[i].unit = unit;
    headings[i].unit_column = text;
    taken = true;
  }
  return taken;
}

void apply_unit_columns(Cells first_row, std::vector<Heading>& headings) {
  for (std::size_t text = 0; text < std::min(headings.size(), first_row.size()); ++text) {
    // A probe may be called "a" or "m", so the heading must say that these are units.
    const std::string name = lower_case(headings[text].text);
    if (headings[text].holds_samples || first_row[text].empty() ||
        !(name.ends_with("unit") || name.ends_with("units"))) {
      continue;
    }
    if (!spread_unit(text, first_row[text], -1, headings))
      spread_unit(text, first_row[text], 1, headings);
  }
}

/// `cells` start at the note's key, and `headings` are those of the columns that it speaks of.
void apply_value_units(Cells cells, std::span<Heading> headings) {
  const Heading* across =
      std::ranges::count_if(headings, &Heading::holds_samples) > 1 ? abscissa(headings) : nullptr;
  // Several units stand each above its own channel.
  const bool aligned = cells.size() > 2 && column_quantity(cells[2]).has_value();
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const std::string_view unit = aligned ? cell_at(cells, i) : value_after(cells, 0);
    if (&headings[i] != across && lacks_unit(headings[i]) && column_quantity(unit))
      headings[i].unit = unit;
  }
}

/// Channels that are saved side by side each have their notes, which reach to those of the next.
void apply_unit_notes(Cells cells, std::span<Heading> headings) {
  for (std::size_t key = std::min(cells.size(), headings.size()); key-- > 0;) {
    const Note note = note_in(cells[key]);
    if (note != Note::time_unit && note != Note::value_unit) continue;
    if (note == Note::value_unit) {
      apply_value_units(cells.subspan(key), headings.subspan(key));
    } else if (Heading* time = abscissa(headings.subspan(key));
               time != nullptr && lacks_unit(*time) &&
               column_quantity(value_after(cells, key)) == "s") {
      time->unit = value_after(cells, key);
    }
    headings = headings.first(key);
  }
}

/// A time whose unit, if it is not the second, follows the number or the key.
std::optional<double> seconds_in(std::string_view value, const std::string& key) {
  const std::size_t space = std::min(value.find(' '), value.size());
  const std::string unit(space < value.size() ? value.substr(space + 1) : parse_heading(key).unit);
  const auto number = parse_cell(value.substr(0, space));
  const auto size = unit.empty() ? UnitSize{} : unit_size(unit, "s");
  if (!number || !size || !std::isfinite(*number)) return std::nullopt;
  return size->to_si(*number);
}

/// A clock's value stands after its key, or under it.
std::optional<double> find_seconds(Note note, const Rows& preamble, Cells first_row) {
  for (std::size_t row = 0; row < preamble.size(); ++row) {
    const Cells cells = preamble[row];
    const Cells below = row + 1 < preamble.size() ? Cells(preamble[row + 1]) : first_row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (note_in(cells[i]) != note) continue;
      if (const auto value = seconds_in(value_after(cells, i), cells[i])) return value;
      if (const auto value = seconds_in(cell_at(below, i), cells[i]); value && i > 0) return value;
    }
  }
  return std::nullopt;
}

void apply_clock(const std::string& source, const Rows& preamble, const Rows& rows,
                 std::vector<Heading>& headings) {
  const auto start = find_seconds(Note::start, preamble, rows.front());
  const auto interval = find_seconds(Note::interval, preamble, rows.front());
  if (!start || !interval || *interval <= 0) return;
  for (Heading& heading : headings) {
    if (names_clock(heading.text)) heading.holds_samples = false;
  }
  Heading* counter = abscissa(headings);
  if (counter == nullptr || std::ranges::count_if(headings, &Heading::holds_samples) < 2) return;
  if (const auto own = unit_size(counter->unit, "s")) {
    if (!counter->counts || std::abs(own->to_si(1) - *interval) <= 1e-6 * *interval) return;
    throw InputError(
        "{}: the column \"{}\" is in {}, yet it counts samples that the file says are {:g} s "
        "apart. Remove the unit or the increment, whichever is wrong.",
        source, counter->text, counter->unit, *interval);
  }
  const bool whole = whole_and_counting(rows, counter - headings.data()).first;
  if (!whole || column_quantity(counter->unit) || (names_time(*counter) && !counter->counts))
    return;
  counter->unit = "s";
  counter->clock = {*start, *interval};
}

}  // namespace

bool names_clock(const std::string& cell) {
  const Note note = note_in(cell);
  return note == Note::start || note == Note::interval;
}

bool names_time(const Heading& heading) {
  const std::string name = lower_case(heading.name);
  return name == "t" || name == "zeit" || name.find("time") != std::string::npos;
}

void apply_notes(const std::string& source, const Rows& preamble, const Rows& rows,
                 std::vector<Heading>& headings) {
  describe_columns(rows, headings);
  apply_clock(source, preamble, rows, headings);
  apply_unit_columns(rows.front(), headings);
  for (const Rows* part : {&preamble, &rows}) {
    for (const Cells cells : *part) apply_unit_notes(cells, headings);
  }
}

}  // namespace fluxloop
