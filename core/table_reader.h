#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/table_layout.h"
#include "core/units.h"

namespace fluxloop {

/// Reads a table of numbers as people and instruments save it: separated by commas, semicolons,
/// tabs, bars or spaces, with decimal points or commas, titles, comments, empty rows and a row of
/// units. What cannot be read one way only is an InputError that names the file and the line.
class TableReader {
 public:
  /// `source` names the `content` in messages. The content must outlive the reader.
  TableReader(std::string source, std::string_view content);

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const std::vector<Heading>& headings() const { return headings_; }

  /// The columns with one of these names, in any letter case, with or without their unit.
  [[nodiscard]] std::vector<std::size_t> columns_named(std::span<const std::string> names) const;
  /// The size of a column's unit in `si_unit`, or nothing if it has none of that kind.
  [[nodiscard]] std::optional<UnitSize> unit_of(std::size_t column, std::string_view si_unit) const;
  /// The one column with one of these names, and its unit. `example` is a heading that would do.
  [[nodiscard]] std::pair<std::size_t, UnitSize> require(std::span<const std::string> names,
                                                         std::string_view si_unit,
                                                         std::string_view example) const;
  /// "1: time_s, 2: current_A", for messages.
  [[nodiscard]] std::string list_columns() const;

  /// Moves to the next row that holds anything; false at the end.
  [[nodiscard]] bool next_row();
  [[nodiscard]] std::string_view text(std::size_t column) const;
  /// The finite number in this row's cell, in the unit of its heading; nothing if the cell is
  /// empty.
  [[nodiscard]] std::optional<double> number(std::size_t column);
  /// As `number`, for a cell that must not be empty.
  [[nodiscard]] double required_number(std::size_t column);
  /// Throws an InputError about this row.
  [[noreturn]] void fail(std::string_view message) const;

 private:
  /// What the numbers so far have shown of the point or of the comma.
  struct MarkUse {
    bool decimal = false;  ///< It has been a decimal mark beyond doubt.
    std::string doubtful;  ///< "line: cell" of the first number in which it might group thousands.
  };

  [[nodiscard]] double in_unit_of(const Heading& heading, double value) const;
  void note_decimal_mark(std::string_view cell);
  void check_decimal_marks() const;

  std::string source_;
  std::string_view content_;
  std::size_t offset_ = 0;
  std::size_t line_ = 0;
  char separator_ = ',';
  std::vector<Heading> headings_;
  std::vector<std::string> cells_;
  MarkUse points_;
  MarkUse commas_;
};

}  // namespace fluxloop
