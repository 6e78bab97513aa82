#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fluxloop {

inline constexpr std::size_t max_line_bytes = 1'000'000;

/// Turns the number of a sample into its time, in s.
struct Clock {
  double start = 0;
  double interval = 1;

  [[nodiscard]] double time_of(double count) const { return start + count * interval; }
};

/// The head of a column: "time_s", "Time (ms)" and "t [s]" each have a name and a unit.
struct Heading {
  std::string text;  ///< As written.
  std::string name;
  std::string unit;           ///< Empty if the file gives none.
  bool holds_samples = true;  ///< Not if its first rows hold only text or an instrument's settings.
  bool counts = false;        ///< Its first rows are whole numbers that rise by one.
  std::optional<std::size_t> unit_column;  ///< A column of text that gives the unit on each row.
  std::optional<Clock> clock;              ///< If it counts samples, and the file dates them.
};

[[nodiscard]] Heading parse_heading(const std::string& text);

/// How a table is separated, what its columns are called, and where its rows of data start.
struct TableLayout {
  char separator = ',';
  std::vector<Heading> headings;
  std::size_t first_line = 0;  ///< Counted from 0.
  std::size_t offset = 0;      ///< Of that line, in bytes.
};

/// Throws InputError, naming `source`, if the content does not start with a table.
[[nodiscard]] TableLayout find_layout(const std::string& source, std::string_view content);

/// The line at `offset`, whichever way it ends. Moves `offset` past it.
[[nodiscard]] std::string_view take_line(std::string_view content, std::size_t& offset);

/// A spreadsheet's error values start with # too, and are no comments.
[[nodiscard]] bool is_comment(std::string_view line);

/// Splits a line into trimmed, unquoted cells, less the empty ones at its end.
void split_cells(std::string_view line, char separator, std::vector<std::string>& cells);

/// A cell's number, with a decimal point or comma, before which thousands may be grouped.
[[nodiscard]] std::optional<double> parse_cell(std::string_view given);

}  // namespace fluxloop
