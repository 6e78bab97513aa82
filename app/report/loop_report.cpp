#include "app/report/loop_report.h"

#include "app/report/page.h"

namespace fluxloop {
namespace {

constexpr std::size_t most_groups = 12;
constexpr std::size_t most_rows = 2000;

/// A table's numbers, in groups of the rows that have the same texts.
Json describe(const Table& table) {
  std::vector<std::string> titles;
  std::map<std::string, std::vector<std::size_t>> groups;
  const Column& first = table.columns.front();
  for (std::size_t row = 0; row < first.numbers.size() + first.texts.size(); ++row) {
    std::string title;
    for (const Column& column : table.columns) {
      if (!column.texts.empty()) title += (title.empty() ? "" : ", ") + column.texts[row];
    }
    if (!groups.contains(title)) titles.push_back(title);
    groups[title].push_back(row);
  }
  Json json{{"name", table.name}, {"group_count", titles.size()}, {"groups", Json::array()}};
  for (const std::string& title : std::span(titles).first(std::min(titles.size(), most_groups))) {
    const std::vector<std::size_t>& rows = groups[title];
    Json columns = Json::object();
    for (const Column& column : table.columns) {
      std::vector<double> values;
      for (std::size_t i = 0; column.texts.empty() && i < rows.size();
           i += rows.size() / most_rows + 1)
        values.push_back(column.numbers[rows[i]]);
      if (!values.empty()) columns[column.name] = values;
    }
    json["groups"].push_back({{"title", title}, {"columns", columns}});
  }
  return json;
}

}  // namespace

void write_loop_report(const std::filesystem::path& path, const Study& study, const Json& summary,
                       std::span<const Table> tables) {
  Json data{{"source", study.source()},
            {"study", study.resolved()},
            {"summary", summary},
            {"tables", Json::array()}};
  for (const Table& table : tables) {
    if (!table.columns.empty()) data["tables"].push_back(describe(table));
  }
  write_page(path, "loop.js", data);
}

}  // namespace fluxloop
