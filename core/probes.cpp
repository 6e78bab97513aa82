#include "core/probes.h"

#include <array>
#include <set>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_probes = 1'000'000;

/// Whether the last probe is the row of sums that a spreadsheet puts under a table.
bool ends_with_sums(const Probes& probes) {
  if (probes.points.size() < 3 ||
      !nearest_word(probes.names.back(), std::array<std::string, 2>{"total", "sum"}))
    return false;
  Point sum{};
  for (const Point& point : std::span(probes.points).first(probes.points.size() - 1))
    sum = sum + point;
  return norm(sum - probes.points.back()) < 1e-4 * norm(sum);
}

}  // namespace

PositionColumns::PositionColumns(const TableReader& table, std::size_t dimension) {
  for (const char letter : std::string_view("xyz").substr(0, dimension)) {
    const std::string axis(1, letter);
    columns_.push_back(table.require({&axis, 1}, "m", axis + "_mm"));
  }
}

Point PositionColumns::read(TableReader& table) const {
  Point point{};
  for (std::size_t axis = 0; axis < columns_.size(); ++axis) {
    point[axis] = columns_[axis].second.to_si(table.required_number(columns_[axis].first));
  }
  return point;
}

Probes read_probe_table(TableReader table, std::size_t dimension) {
  const PositionColumns positions(table, dimension);
  auto name_columns = table.columns_named(std::array<std::string, 1>{"probe"});
  if (name_columns.empty()) name_columns = table.columns_named(std::array<std::string, 1>{"name"});
  const auto heights = table.columns_named(std::array<std::string, 1>{"z"});
  Probes probes;
  std::set<std::string> seen;
  while (table.next_row()) {
    if (dimension == 2 && !heights.empty() && table.number(heights[0]).value_or(0) != 0) {
      table.fail("a cross-section has no z. Its x runs across the rails, and its y is the height.");
    }
    std::string name(name_columns.empty() ? "" : table.text(name_columns[0]));
    if (name.empty()) name = std::to_string(probes.names.size() + 1);
    if (!seen.insert(name).second) {
      table.fail(fmt::format("a second probe is called \"{}\". Give each its own name.", name));
    }
    if (seen.size() > max_probes) {
      table.fail(fmt::format("there are more probes than the limit of {}.", max_probes));
    }
    probes.names.push_back(std::move(name));
    probes.points.push_back(positions.read(table));
  }
  if (ends_with_sums(probes)) {
    throw InputError(
        "{}: the last row, \"{}\", is the sum of the others. Remove it, or rename it if it is a "
        "probe.",
        table.source(), probes.names.back());
  }
  return probes;
}

std::shared_ptr<const Probes> read_probes(Section& study, std::size_t dimension) {
  const Node* given = study.peek("probes");
  if (given != nullptr && given->kind == Node::Kind::scalar) {
    std::filesystem::path path;
    study.add("probes", path,
              {.doc = "A table of the points at which B is reported, with columns such as "
                      "probe,x_mm,y_mm,z_mm; or a map of them, by name."});
    return study.files().get<Probes>(fmt::format("probes {}\n{}", dimension, path.string()), [&] {
      return read_probe_table({path, study.files().text(path)}, dimension);
    });
  }
  auto probes = std::make_shared<Probes>();
  study.section("probes", Role::view, [&](Section& section) {
    probes->names = section.keys();
    for (const std::string& name : probes->names) {
      std::vector<double> position;
      section.add_named(name, position, dimension,
                        {.unit = "m",
                         .required = true,
                         .doc = "A probe's position [x, y, z], anywhere in the whole device; [x, "
                                "y] in a cross-section."});
      std::ranges::copy(position, probes->points.emplace_back().begin());
    }
  });
  return probes;
}

}  // namespace fluxloop
