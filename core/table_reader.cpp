#include "core/table_reader.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

/// In bytes. A block that was never written reads as zeros.
constexpr std::size_t disk_block = 512;

/// Whether "1,234" could as well be a whole number with its thousands grouped.
bool might_be_grouped(std::string_view cell, char mark) {
  const std::size_t first = cell.find_first_of("0123456789");
  const std::size_t at = cell.find(mark);
  return first < at && at - first <= 3 && cell[first] != '0' && cell.size() == at + 4 &&
         cell.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

TableReader::TableReader(std::string source, std::string_view content)
    : source_(std::move(source)), content_(content.substr(0, content.find_last_not_of('\0') + 1)) {
  TableLayout layout = find_layout(source_, content_);
  separator_ = layout.separator;
  headings_ = std::move(layout.headings);
  line_ = layout.first_line;
  offset_ = layout.offset;
}

std::vector<std::size_t> TableReader::columns_named(std::span<const std::string> names) const {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < headings_.size(); ++i) {
    if (std::ranges::any_of(names, [&](const std::string& name) {
          return equal_ignoring_case(name, headings_[i].name) ||
                 equal_ignoring_case(name, headings_[i].text);
        })) {
      found.push_back(i);
    }
  }
  return found;
}

std::optional<UnitSize> TableReader::unit_of(std::size_t column, std::string_view si_unit) const {
  const Heading& heading = headings_[column];
  const bool has_capitals = std::ranges::any_of(heading.text + heading.unit, ::isupper);
  const bool has_small_letters = std::ranges::any_of(heading.text + heading.unit, ::islower);
  if (depends_on_case(heading.unit, si_unit) && !(has_capitals && has_small_letters)) {
    throw InputError(
        "{}: in the column \"{}\", \"{}\" may be milli or mega. Write the heading in "
        "mixed case, such as current_mA or current_MA.",
        source_, heading.text, heading.unit);
  }
  return unit_size(heading.unit, si_unit);
}

std::pair<std::size_t, UnitSize> TableReader::require(std::span<const std::string> names,
                                                      std::string_view si_unit,
                                                      std::string_view example) const {
  auto found = columns_named(names);
  // A position "x (m)" may stand beside a component "X (nT)".
  if (found.size() > 1) {
    std::erase_if(found, [&](std::size_t i) {
      return column_quantity(headings_[i].unit).value_or(si_unit) != si_unit;
    });
  }
  if (found.size() != 1) {
    throw InputError("{}: it needs exactly one column such as {}. Its columns are: {}.", source_,
                     example, list_columns());
  }
  const auto unit = unit_of(found[0], si_unit);
  if (!unit) {
    throw InputError("{}: the column \"{}\" needs a unit in its name, such as {}.", source_,
                     headings_[found[0]].text, example);
  }
  return {found[0], *unit};
}

std::string TableReader::list_columns() const {
  std::vector<std::string> items;
  for (const Heading& heading : headings_) {
    const bool adds_unit = column_quantity(heading.unit) && heading.name == heading.text;
    items.push_back(fmt::format("{}: {}{}", items.size() + 1,
                                heading.text.empty() ? "(no name)" : heading.text,
                                adds_unit ? fmt::format(" in {}", heading.unit) : ""));
  }
  return join(items);
}

bool TableReader::next_row() {
  while (offset_ < content_.size()) {
    const std::string_view line = take_line(content_, offset_);
    line_ += line.find('\n') == std::string_view::npos ? 1 : 1 + std::ranges::count(line, '\n');
    if (line.size() > max_line_bytes) fail("the line is longer than the limit of 1 MB.");
    if (line.size() >= disk_block && line.find(std::string(disk_block, '\0')) != std::string::npos)
      fail("a long run of zero bytes stands here, as where rows were lost. Remove it.");
    split_cells(line, separator_, cells_);
    if (cells_.empty() || is_comment(line)) continue;
    if (cells_.size() > headings_.size()) {
      fail(
          fmt::format("this row has {} cells, but the header has {}. Name every column, and do "
                      "not use the separator within a number.",
                      cells_.size(), headings_.size()));
    }
    return true;
  }
  check_decimal_marks();
  return false;
}

std::string_view TableReader::text(std::size_t column) const {
  return column < cells_.size() ? std::string_view(cells_[column]) : std::string_view();
}

void TableReader::note_decimal_mark(std::string_view cell) {
  const auto mark =
      std::find_if(cell.rbegin(), cell.rend(), [](char c) { return c == '.' || c == ','; });
  if (mark == cell.rend()) return;
  MarkUse& use = *mark == '.' ? points_ : commas_;
  if (!might_be_grouped(cell, *mark)) {
    use.decimal = true;
  } else if (use.doubtful.empty()) {
    use.doubtful = fmt::format("{}: \"{}\"", line_, cell);
  }
}

void TableReader::check_decimal_marks() const {
  const auto refuse = [&](const MarkUse& use) {
    throw InputError(
        "{}:{} may have a decimal mark or grouped thousands. Save the file with "
        "decimal points and no grouping.",
        source_, use.doubtful);
  };
  if (!points_.doubtful.empty() &&
      (commas_.decimal || !commas_.doubtful.empty() || (separator_ == ';' && !points_.decimal)))
    refuse(points_);
  const bool commas_are_decimal = !points_.decimal && (commas_.decimal || separator_ == ';');
  if (!commas_.doubtful.empty() && !commas_are_decimal) refuse(commas_);
}

std::optional<double> TableReader::number(std::size_t column) {
  const std::string_view cell = text(column);
  if (cell.empty()) return std::nullopt;
  const auto value = parse_cell(cell);
  if (!value || !std::isfinite(*value)) {
    fail(
        fmt::format("\"{}\" in column {} is not a finite number. Give a plain number, with no "
                    "unit, and group no thousands without a decimal mark; or remove the row.",
                    cell, column + 1));
  }
  note_decimal_mark(cell);
  return in_unit_of(headings_[column], *value);
}

double TableReader::in_unit_of(const Heading& heading, double value) const {
  if (heading.clock) return heading.clock->time_of(value);
  if (!heading.unit_column || text(*heading.unit_column) == heading.unit) return value;
  // An instrument that picks its own range changes the unit from row to row.
  const std::string_view unit = text(*heading.unit_column);
  const std::string_view si_unit = column_quantity(heading.unit).value_or("");
  const auto own = unit_size(unit, si_unit);
  const auto first = unit_size(heading.unit, si_unit);
  if (!own || !first) {
    fail(fmt::format("the unit in column {} changes from \"{}\" to \"{}\". Mend or remove the row.",
                     *heading.unit_column + 1, heading.unit, unit));
  }
  return own->to_si(value) / first->to_si(1);
}

double TableReader::required_number(std::size_t column) {
  const auto value = number(column);
  if (!value) fail(fmt::format("column {} is empty. Fill it, or remove the row.", column + 1));
  return *value;
}

void TableReader::fail(std::string_view message) const {
  throw InputError("{}:{}: {}", source_, line_, message);
}

}  // namespace fluxloop
