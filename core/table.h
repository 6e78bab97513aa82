#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fluxloop {

struct Column {
  std::string name;  ///< With its unit, as in "time_s".
  std::vector<double> numbers;
  std::vector<std::string> texts;  ///< In place of the numbers.
};

/// A table of results, with columns of equal length.
struct Table {
  std::string name;  ///< The file's stem.
  std::vector<Column> columns;
};

/// Writes FOLDER/NAME.csv. Text that a spreadsheet would take for a formula gets an apostrophe.
void write_csv(const Table& table, const std::filesystem::path& folder);

}  // namespace fluxloop
