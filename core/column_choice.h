#pragma once

#include <optional>
#include <string>

#include "core/settings.h"
#include "core/table_reader.h"

namespace fluxloop {

/// What a table's values are for, and the words in which to ask for their columns.
struct ColumnPurpose {
  std::string key;      ///< The setting that picks the columns.
  std::string si_unit;  ///< Of the values, after their factor; empty for a pure number.
  std::string noun;     ///< "a current".
  std::string header;   ///< One that needs no setting.
  std::string file;     ///< The table's name, if the setting holds that too.
};

/// The user's choice of a signal from an instrument's table. By default the units decide.
struct ColumnChoice {
  ColumnPurpose purpose;
  std::string time;  ///< A name, a number from 1, or empty.
  std::string value;
  double factor = 1;
  std::string si_unit = purpose.si_unit;  ///< Of the column that the factor converts.
  double interval = 0;                    ///< Between samples; zero if the table has its times.
  double start = 0;
  bool has_factor = false;  ///< The user gave one.

  /// Declares the settings. A factor that is given has the `role`.
  void read(Section& section, Role role);
};

/// The times of a table's rows: from a column of them, or from a count and the interval.
class TimeColumn {
 public:
  /// Throws InputError, with the setting to add, unless there is one way to read the times.
  TimeColumn(const TableReader& table, const ColumnChoice& choice);

  /// Nothing if the rows themselves are counted.
  [[nodiscard]] std::optional<std::size_t> column() const { return column_; }
  /// The time of the current row, in s. Call it once for every row.
  [[nodiscard]] double read(TableReader& table);

 private:
  std::optional<std::size_t> column_;
  UnitSize unit_;
  Clock clock_;
  double row_ = 0;
};

/// The columns whose samples are in a multiple of `si_unit`.
[[nodiscard]] std::vector<std::size_t> columns_in(const TableReader& table,
                                                  std::string_view si_unit);

/// The column of values, which is not that of the `times`, and the size of its unit before the
/// factor. Throws InputError, with the setting to add, unless there is one.
[[nodiscard]] std::pair<std::size_t, UnitSize> value_column(const TableReader& table,
                                                            const ColumnChoice& choice,
                                                            std::optional<std::size_t> times);

}  // namespace fluxloop
