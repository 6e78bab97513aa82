#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fluxloop {

inline constexpr std::size_t max_line_bytes = 1'000'000;

/// The head of a column: "time_s", "Time (ms)" and "t [s]" each have a name and a unit.
struct Heading {
  std::string text;  ///< As written.
  std::string name;
  std::string unit;  ///< Empty if the file gives none.
};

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

/// A cell's number, with a decimal point or comma.
[[nodiscard]] std::optional<double> parse_cell(std::string_view cell);

}  // namespace fluxloop
