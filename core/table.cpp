#include "core/table.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace fluxloop {
namespace {

std::string text_cell(std::string text) {
  std::string_view rest = text;
  const bool is_number = take_number(rest) && rest.empty();
  if (!is_number && text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  // Unquoted, a row that starts with "#" would be read back as a comment.
  if (text.find_first_of(",;\t\"\r\n#") == std::string::npos) return text;
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

}  // namespace

void write_csv(const Table& table, const std::filesystem::path& folder) {
  std::string out;
  for (const Column& column : table.columns) out += text_cell(column.name) + ',';
  out.back() = '\n';
  const Column& first = table.columns.front();
  for (std::size_t row = 0; row < std::max(first.numbers.size(), first.texts.size()); ++row) {
    for (const Column& column : table.columns) {
      if (column.texts.empty()) {
        // Adding zero turns -0 into 0. A time may count from an epoch, and needs more digits.
        std::array<char, 32> digits{};
        out.append(
            digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), column.numbers[row] + 0.0,
                          std::chars_format::general, column.name == "time_s" ? 14 : 10)
                .ptr);
        out += ',';
      } else {
        out += text_cell(column.texts[row]) + ',';
      }
    }
    out.back() = '\n';
  }
  write_file(folder / (table.name + ".csv"), out);
}

}  // namespace fluxloop
