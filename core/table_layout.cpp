#include "core/table_layout.h"

#include <algorithm>
#include <array>
#include <span>

#include "core/error.h"
#include "core/table_notes.h"
#include "core/text.h"
#include "core/units.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_preamble_lines = 400;
/// Of a quoted cell, after its first line.
constexpr std::size_t max_cell_bytes = 1000;

constexpr auto is_line_break = [](char c) { return c == '\n' || c == '\r'; };

/// Instruments pad a cell with zero bytes as well as with blanks.
std::string_view unpadded(std::string_view cell) {
  const auto pads = [](char c) { return c == ' ' || c == '\t' || c == '\0' || is_line_break(c); };
  while (!cell.empty() && pads(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && pads(cell.back())) cell.remove_suffix(1);
  return cell;
}

/// In "Time (ms)" the space separates no columns.
bool precedes_unit(std::string_view rest) {
  return trim(rest).find_first_of("([") == 0;
}

/// A number's digits without the marks between its thousands, if a decimal mark shows them for
/// such.
std::optional<std::string> without_grouping(std::string_view cell) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = cell.find_first_of(digits);
  const std::size_t end = cell.find_first_not_of(digits, first);
  const std::size_t decimal = cell.find_last_of(".,");
  if (decimal == std::string_view::npos || end >= decimal || end - first > 3 || cell[first] == '0')
    return std::nullopt;
  const std::string_view mark = cell.substr(end, cell.find_first_of(digits, end) - end);
  constexpr std::array<std::string_view, 7> marks{".", ",", " ", "'", "\u2019", "\u00a0", "\u202f"};
  if (std::ranges::count(marks, mark) == 0 || mark[0] == cell[decimal]) return std::nullopt;
  std::string plain(cell.substr(0, end));
  for (std::string_view rest = cell.substr(end, decimal - end); !rest.empty();
       rest.remove_prefix(mark.size() + 3)) {
    if (!rest.starts_with(mark) || rest.size() < mark.size() + 3) return std::nullopt;
    plain += rest.substr(mark.size(), 3);
  }
  if (plain.find_first_not_of(digits, first) != std::string::npos) return std::nullopt;
  return plain.append(cell.substr(decimal));
}

std::size_t count_numbers(std::span<const std::string> cells) {
  return static_cast<std::size_t>(std::ranges::count_if(
      cells, [](const std::string& cell) { return parse_cell(cell).has_value(); }));
}

/// The separator under which most lines have two numbers or more. The comma comes late, since it
/// may be the decimal mark of a file with another separator.
char find_separator(std::span<const std::string_view> lines) {
  char best = ',';
  std::size_t best_score = 0;
  std::vector<std::string> cells;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    std::size_t score = 0;
    for (const std::string_view line : lines) {
      split_cells(line, separator, cells);
      if (count_numbers(cells) >= 2) ++score;
    }
    if (2 * score > 3 * best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

std::string_view without_brackets(std::string_view text) {
  const bool bracketed = text.size() > 1 && ((text.front() == '(' && text.back() == ')') ||
                                             (text.front() == '[' && text.back() == ']'));
  return bracketed ? trim(text.substr(1, text.size() - 2)) : text;
}

bool is_unit(std::string_view text) {
  return column_quantity(without_brackets(text)).has_value();
}

bool is_blank(std::string_view cell) {
  return without_brackets(cell).find_first_not_of('-') == std::string_view::npos;
}

/// Two units or more; or nothing but units and the marks of their absence.
bool is_row_of_units(std::span<const std::string> cells) {
  const auto units = std::ranges::count_if(cells, is_unit);
  return units >= 2 || units + std::ranges::count_if(cells, is_blank) == std::ssize(cells);
}

/// Rows of text, and the run of rows with numbers that follows them.
struct Block {
  Rows text_rows;
  Rows rows;
  std::size_t first_line = 0;
};

/// A note such as "Range,20 mT" or "Delay (us),5" has a unit too, and is no header.
bool names_units(std::span<const std::string> cells) {
  if (is_row_of_units(cells)) return true;
  bool named = false;
  for (const std::string& cell : cells) {
    const Heading heading = parse_heading(cell);
    if (parse_cell(heading.name)) return false;
    named = named || is_unit(heading.unit);
  }
  return named;
}

bool has_header(const Block& block) {
  return !block.text_rows.empty() && names_units(block.text_rows.back());
}

/// A row of units may also hold the values of a clock, under their names in the row above.
bool holds_units_and_clock(std::span<const std::string> cells, const Rows& above) {
  if (above.empty() || std::ranges::none_of(cells, is_unit)) return false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (parse_cell(cells[i]) && (i >= above.back().size() || !names_clock(above.back()[i])))
      return false;
  }
  return count_numbers(cells) > 0;
}

/// Channels may be called 1, 2 and so on. A row of units under them shows that they are names.
bool ends_with_names(const Block& block, std::span<const std::string> next) {
  return !block.rows.empty() && !has_header(block) && !parse_cell(block.rows.back().front()) &&
         block.rows.back().size() == next.size() && std::ranges::all_of(next, is_unit);
}

void add_text_row(std::vector<Block>& blocks, const std::vector<std::string>& cells) {
  Rows names;
  if (Block& last = blocks.back(); ends_with_names(last, cells)) {
    names.push_back(std::move(last.rows.back()));
    last.rows.pop_back();
  }
  if (!blocks.back().rows.empty()) blocks.emplace_back();
  std::ranges::move(names, std::back_inserter(blocks.back().text_rows));
  blocks.back().text_rows.push_back(cells);
}

/// Rows of fewer than `width` cells are titles.
std::vector<Block> find_blocks(std::span<const std::string_view> lines, char separator,
                               std::size_t width) {
  std::vector<Block> blocks(1);
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool comment = is_comment(lines[i]);
    split_cells(comment ? trim(lines[i]).substr(1) : lines[i], separator, cells);
    Block& block = blocks.back();
    // Under a header that names units, whatever holds a number is data, and is not passed over.
    const bool expects_data = !block.rows.empty() || has_header(block);
    if (!comment && count_numbers(cells) >= (expects_data ? 1 : width) &&
        !(block.rows.empty() && holds_units_and_clock(cells, block.text_rows))) {
      if (block.rows.empty()) block.first_line = i;
      block.rows.push_back(cells);
    } else if (cells.size() >= width && !(comment && expects_data)) {
      add_text_row(blocks, cells);
    }
  }
  if (blocks.back().rows.empty()) blocks.pop_back();
  return blocks;
}

/// A title block may hold numbers too. The data are the first run under a header that names units,
/// or else the longest.
const Block& choose_block(std::span<const Block> blocks) {
  const auto headed = std::ranges::find_if(blocks, has_header);
  return headed != blocks.end() ? *headed
                                : *std::ranges::max_element(blocks, {}, [](const Block& block) {
                                    return block.rows.size();
                                  });
}

/// From the last of the rows, or the last two if a row of units follows the names.
std::vector<Heading> parse_header(const Rows& rows) {
  std::vector<Heading> headings;
  if (rows.empty()) return headings;
  const bool has_units =
      rows.size() > 1 &&
      (is_row_of_units(rows.back()) || holds_units_and_clock(rows.back(), {rows[rows.size() - 2]}));
  for (const std::string& cell : rows[rows.size() - (has_units ? 2 : 1)]) {
    Heading& heading = headings.emplace_back(parse_heading(cell));
    const std::size_t i = headings.size() - 1;
    if (has_units && i < rows.back().size() && !is_blank(rows.back()[i]) &&
        !parse_cell(rows.back()[i])) {
      heading.unit = without_brackets(rows.back()[i]);
    }
  }
  return headings;
}

void split_quoted(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.assign(1, {});
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"' && quoted && line.substr(i).starts_with("\"\"")) {
      cells.back() += line[i++];
    } else if (c == '"' && (quoted || unpadded(cells.back()).empty())) {
      quoted = !quoted;
    } else if (is_line_break(c)) {
      if (!cells.back().ends_with(' ')) cells.back() += ' ';
    } else if (c != separator || quoted) {
      cells.back() += c;
    } else if (separator != ' ' || (!cells.back().empty() &&
                                    (cells.back().front() == '(' || cells.back().front() == '[' ||
                                     !precedes_unit(line.substr(i))))) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) {
    if (unpadded(cell).size() != cell.size()) cell = std::string(unpadded(cell));
  }
}

/// The common case, which must be quick: it reuses the cells of the row before.
void split_plain(std::string_view line, char separator, std::vector<std::string>& cells) {
  std::size_t count = 0;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find(separator, start), line.size());
    if (count == cells.size()) cells.emplace_back();
    cells[count++] = unpadded(line.substr(start, end - start));
    start = end + 1;
  }
  cells.resize(count);
}

/// A spreadsheet quotes a cell that holds a line break. If `line` ends within such a cell, this is
/// the place of the quote that closes it in `rest`, which starts with that line.
std::optional<std::size_t> end_of_open_cell(std::string_view line, std::string_view rest) {
  const auto closing_quote = [&](std::size_t at) {
    at = rest.find('"', at + 1);
    while (at != std::string_view::npos && rest.substr(at).starts_with("\"\""))
      at = rest.find('"', at + 2);
    return at;
  };
  const auto is_edge = [&](std::size_t at) {
    return at >= rest.size() ||
           std::string_view(",;\t|\r\n").find(rest[at]) != std::string_view::npos;
  };
  for (std::size_t at = line.find('"'); at < line.size(); at = line.find('"', at + 1)) {
    if (at > 0 && !is_edge(at - 1)) continue;
    at = closing_quote(at);
    if (at == std::string_view::npos) break;
    if (at >= line.size() && is_edge(at + 1) && !is_edge(at - 1)) return at;
  }
  return std::nullopt;
}

}  // namespace

Heading parse_heading(const std::string& text) {
  const bool bracketed = text.ends_with(')') || text.ends_with(']');
  const std::size_t cut = text.find_last_of(bracketed ? "([" : "_/ -");
  if (cut == std::string::npos) return {text, text, ""};
  const std::string_view whole = text;
  const auto unit = bracketed ? without_brackets(whole.substr(cut)) : whole.substr(cut + 1);
  const std::string name = text.substr(0, text.find_last_not_of("_/ -([", cut) + 1);
  // The A of "Channel A" is no unit.
  const bool is_channel =
      std::ranges::any_of(std::array{"channel", "kanal", "ch", "input"},
                          [&](const char* word) { return equal_ignoring_case(name, word); });
  if (!bracketed && (is_channel || !is_unit(unit))) return {text, text, ""};
  // In "Shunt (mV) (filtered)" the unit comes before a remark. One with a number may be a scale.
  if (bracketed && !is_unit(unit) && unit.find_first_of("0123456789") == std::string_view::npos &&
      name.size() < max_cell_bytes) {
    const std::string before(trim(whole.substr(0, cut)));
    const Heading inner = parse_heading(before);
    if (is_unit(inner.unit) && !before.ends_with(' ' + inner.unit))
      return {text, inner.name + ' ' + text.substr(cut), inner.unit};
  }
  return {text, name, std::string(unit)};
}

std::string_view take_line(std::string_view content, std::size_t& offset) {
  const std::string_view rest = content.substr(offset);
  const auto up_to_break = [&](std::size_t from) {
    return std::string_view(rest.begin(),
                            std::find_if(rest.begin() + from, rest.end(), is_line_break));
  };
  std::string_view line = up_to_break(0);
  while (line.find('"') != std::string_view::npos && !is_comment(line)) {
    const auto end = end_of_open_cell(line, rest.substr(0, line.size() + max_cell_bytes));
    if (!end) break;
    line = up_to_break(*end);
  }
  offset += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
  return line;
}

bool is_comment(std::string_view line) {
  const auto starts = [&](const char* text) { return trim(line).starts_with(text); };
  return starts("#") &&
         std::ranges::none_of(std::array{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"},
                              starts);
}

void split_cells(std::string_view line, char separator, std::vector<std::string>& cells) {
  if (separator == ' ' || line.find('"') != std::string_view::npos) {
    split_quoted(line, separator, cells);
  } else {
    split_plain(line, separator, cells);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  // One within a cell would cut short any message or name that holds it.
  if (line.find('\0') == std::string_view::npos) return;
  for (std::string& cell : cells) std::ranges::replace(cell, '\0', '?');
}

std::optional<double> parse_cell(std::string_view given) {
  std::string_view cell = given;
  std::string with_point;
  if (cell.find(',') != std::string_view::npos) {
    with_point = cell;
    std::ranges::replace(with_point, ',', '.');
    cell = with_point;
  }
  const auto value = take_number(cell);
  if (!value || cell.empty()) return value;
  const std::optional<std::string> plain = without_grouping(given);
  return plain ? parse_cell(*plain) : std::nullopt;
}

TableLayout find_layout(const std::string& source, std::string_view content) {
  std::vector<std::string_view> lines;
  for (std::size_t at = 0; at < content.size() && lines.size() < max_preamble_lines;) {
    lines.push_back(take_line(content, at).substr(0, max_line_bytes));
  }
  const char separator = find_separator(lines);
  std::vector<Block> blocks = find_blocks(lines, separator, 2);
  if (blocks.empty()) blocks = find_blocks(lines, separator, 1);
  if (blocks.empty()) {
    throw InputError(
        "{}: no rows of numbers in its first {} lines. Give a table with a header, such as "
        "time_s,current_A.",
        source, lines.size());
  }
  const Block& data = choose_block(blocks);
  const std::string_view first = lines[data.first_line];
  TableLayout layout{separator, parse_header(data.text_rows), data.first_line,
                     static_cast<std::size_t>(first.data() - content.data())};
  if (layout.headings.empty()) layout.headings.resize(data.rows.front().size());
  for (const std::string_view line : std::span(lines).first(data.first_line))
    layout.first_line += std::ranges::count(line, '\n');
  Rows preamble(data.first_line);
  for (std::size_t i = 0; i < preamble.size(); ++i) {
    split_cells(is_comment(lines[i]) ? trim(lines[i]).substr(1) : lines[i], separator, preamble[i]);
  }
  apply_notes(source, preamble, data.rows, layout.headings);
  return layout;
}

}  // namespace fluxloop
