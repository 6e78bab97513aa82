#include "core/design.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/case_table.h"
#include "core/error.h"
#include "core/random.h"
#include "core/text.h"
#include "core/unit_cube.h"
#include "core/units.h"

namespace fluxloop {
namespace {

/// Beyond this many ranges, their corners are too many to visit all.
constexpr std::size_t most_ranges_for_all_corners = 8;

Node scalar(const Axis& axis, double value) {
  return {.kind = Node::Kind::scalar,
          .key = axis.parameter.key,
          .text = with_unit(value, axis.parameter.unit),
          .place = axis.place};
}

/// An entry of a map whose keys are those of the cases' settings.
struct Entry {
  std::string path;  ///< Its dotted key in the study.
  const Node* node;
  Parameter parameter;

  [[noreturn]] void fail(std::string_view message, const Node* part = nullptr) const {
    throw InputError("{}: {}: {}", (part != nullptr ? part : node)->place, path, message);
  }

  [[nodiscard]] double number(const Node& value) const {
    try {
      return parse_quantity(value.text, parameter.unit);
    } catch (const InputError& error) {
      fail(error.what(), &value);
    }
  }
};

/// The entries below `prefix`, whose keys may be dotted, nested or both.
void find_entries(const Node& map, const std::string& prefix, const std::string& stem,
                  std::span<const Parameter> known, std::vector<Entry>& entries) {
  for (const Node& child : map.children) {
    const std::string key = stem + child.key;
    Entry entry{prefix + key, &child};
    const auto found = std::ranges::find_if(
        known, [&](const Parameter& parameter) { return equal_ignoring_case(parameter.key, key); });
    if (found != known.end()) {
      entry.parameter = *found;
      entries.push_back(std::move(entry));
    } else if (child.kind == Node::Kind::map && !child.children.empty() &&
               child.find("from") == nullptr) {
      find_entries(child, prefix, key + '.', known, entries);
    } else {
      entry.fail("the cases have no number under this key. " + suggest(key, keys_of(known)));
    }
  }
}

struct Range {
  double from = 0;
  double to = 0;
  bool log = false;
  int count = 0;

  /// Rounding hides the last bits, in which the nodes' mathematical libraries may differ.
  [[nodiscard]] double at(double share) const {
    const double exact = log ? from * std::pow(to / from, share) : std::lerp(from, to, share);
    const std::string text = fmt::format("{:.12g}", exact);
    std::string_view digits = text;
    return std::clamp(take_number(digits).value_or(exact), std::min(from, to), std::max(from, to));
  }
};

void read_range_map(Section& section, std::string_view unit, bool counted, Range& range) {
  section.add("from", range.from, {.unit = unit, .required = true, .doc = "The first value."});
  section.add("to", range.to, {.unit = unit, .required = true, .doc = "The last value."});
  section.add("log", range.log, {});
  if (!counted) return;
  section.add("count", range.count,
              {.minimum = 2,
               .maximum = Design::max_cases,
               .required = true,
               .doc = "The number of values, with both ends."});
}

/// From {from, to, log}, which in a grid has a count too; or from [from, to].
Range read_range(const Entry& entry, bool counted) {
  Range range;
  if (entry.node->kind == Node::Kind::map) {
    Node parent{.kind = Node::Kind::map, .children = {*entry.node}};
    parent.children.front().key = entry.path;
    Reading reading;
    Section::read(parent, reading, [&](Section& top) {
      top.section(entry.path, Role::none, [&](Section& section) {
        read_range_map(section, entry.parameter.unit, counted, range);
      });
    });
  } else if (entry.node->children.size() == 2) {
    range = {entry.number(entry.node->children[0]), entry.number(entry.node->children[1])};
  } else {
    entry.fail("give a range, as [1, 2] or {from: 1, to: 100, log: true}.");
  }
  if (range.from == range.to) entry.fail("both ends are the same. Widen the range, or remove it.");
  if (range.log && !(range.to / range.from > 0 && std::isfinite(range.to / range.from)))
    entry.fail("a log range cannot reach or cross zero. Move an end, or remove \"log\".");
  return range;
}

Axis read_grid_axis(const Entry& entry) {
  if (entry.node->children.empty())
    entry.fail("it needs a list of values that is not empty, such as [1, 2].");
  Axis axis{entry.parameter, entry.node->place};
  if (entry.node->kind == Node::Kind::map) {
    const Range range = read_range(entry, true);
    for (int i = 0; i < range.count; ++i) axis.values.push_back(range.at(i / (range.count - 1.0)));
    return axis;
  }
  std::set<double> seen;
  for (const Node& value : entry.node->children) {
    if (!seen.insert(axis.values.emplace_back(entry.number(value))).second)
      entry.fail(fmt::format("{} is listed twice. Keep one.", value.text), &value);
    axis.written.emplace_back(value).key = entry.parameter.key;
  }
  return axis;
}

std::vector<Axis> read_samples(Section& section, const std::string& method, UnitCubeSampler sample,
                               std::span<const Parameter> known) {
  int cases = 0;
  int seed = 1;
  section.add(
      "cases", cases,
      {.minimum = 1, .maximum = Design::max_cases, .required = true, .doc = "How many to draw."});
  section.add("seed", seed, {.minimum = 0});
  const Node* ranges = section.take(
      "ranges", {.required = true, .doc = "Dotted keys, each with a range such as [1, 2]."});
  if (ranges->kind != Node::Kind::map || ranges->children.empty())
    section.fail("ranges", "give keys with ranges, such as {excitation.scale: [1, 2]}.");
  std::vector<Entry> entries;
  find_entries(*ranges, fmt::format("sweep.{}.ranges.", method), "", known, entries);
  if (entries.size() > max_cube_dimension) {
    section.fail("ranges", fmt::format("there are more than the limit of {}.", max_cube_dimension));
  }
  std::vector<std::vector<double>> shares = sample(cases, entries.size(), seed);
  std::vector<Axis> axes;
  for (const Entry& entry : entries) {
    const Range range = read_range(entry, false);
    std::vector<double> values = std::move(shares[axes.size()]);
    for (double& value : values) value = range.at(value);
    axes.push_back(
        {entry.parameter, entry.node->place, std::move(values), {}, {range.from, range.to}});
  }
  return axes;
}

}  // namespace

Design::Design(Section& sweep, std::span<const Setting> base) {
  std::vector<Parameter> known;
  for (const Setting& setting : base) {
    if (setting.number && setting.role != Role::none)
      known.push_back({setting.key, setting.unit, setting.role});
  }

  std::filesystem::path table;
  sweep.add("table", table,
            {.doc = "A table with a case in each row, and columns such as mesh.rail_width_mm."});
  if (!table.empty()) {
    CaseTable read = read_case_table(table.string(), sweep.files().text(table), known);
    warnings_ = std::move(read.warnings);
    cross(std::move(read.axes));
  }

  const auto add_samples = [&](const std::string& method, UnitCubeSampler sample,
                               std::string_view doc) {
    if (sweep.peek(method) == nullptr) {
      sweep.take(method, {.doc = doc});
      return;
    }
    sweep.section(method, Role::none,
                  [&](Section& section) { cross(read_samples(section, method, sample, known)); });
  };
  add_samples("sobol", sobol_points,
              "`{cases: N, seed: 1, ranges: {KEY: RANGE}}`: the first N points of a Sobol "
              "sequence. A range is `[from, to]` or `{from, to, log: true}`.");
  add_samples("latin_hypercube", latin_hypercube,
              "Like `sobol`, with one case in each of N equal parts of every range.");

  sweep.add("ranks_per_case", ranks_per_case_,
            {.minimum = 1,
             .maximum = 1e6,
             .doc = "The ranks that solve each case together, if it is solved by multigrid."});

  const Node* grid = sweep.take(
      "grid", {.doc = "A map from dotted keys to lists of values, or to `{from, to, count, log}`. "
                      "The cases are all their combinations, the last key running fastest, for "
                      "each case of the designs above. An item of a list is KEY.0."});
  if (grid == nullptr) return;
  if (grid->kind != Node::Kind::map || grid->children.empty()) {
    sweep.fail("grid",
               "the grid is empty. Give keys with lists of values, such as "
               "{excitation.scale: [1, 2]}, or remove the sweep.");
  }
  std::vector<Entry> entries;
  find_entries(*grid, "sweep.grid.", "", known, entries);
  for (const Entry& entry : entries) cross({read_grid_axis(entry)});
}

void Design::cross(std::vector<Axis> axes) {
  const std::size_t rows = axes.front().values.size();
  size_ *= rows;
  if (size_ > max_cases) {
    throw InputError("{}: sweep: with {} there are more cases than the limit of {}.",
                     axes.front().place, axes.front().parameter.key, max_cases);
  }
  for (Axis& axis : axes_) axis.stride *= rows;
  for (Axis& axis : axes) {
    for (const Axis& earlier : axes_) {
      if (earlier.parameter.key != axis.parameter.key) continue;
      throw InputError(
          "{}: sweep: {} is given twice, here and at {}. Keep one; --set sweep.grid=null removes "
          "a grid.",
          axis.place, axis.parameter.key, earlier.place);
    }
    parameters_.push_back(axis.parameter);
    axes_.push_back(std::move(axis));
  }
}

Design::Values Design::values(std::size_t index) const {
  Values result;
  for (const Axis& axis : axes_) {
    const std::size_t row = index / axis.stride % axis.values.size();
    result.push_back(axis.written.empty() ? scalar(axis, axis.values[row]) : axis.written[row]);
  }
  return result;
}

std::vector<Design::Values> Design::corners() const {
  std::vector<std::size_t> drawn;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (!axes_[i].ends.empty()) drawn.push_back(i);
  }
  if (drawn.empty()) return {};
  const std::size_t count = std::size_t{1} << std::min(drawn.size(), most_ranges_for_all_corners);
  std::vector<Values> result(count, values(0));
  Random random(0, 0);
  for (std::size_t corner = 0; corner < count; ++corner) {
    for (std::size_t k = 0; k < drawn.size(); ++k) {
      const std::size_t side = k < most_ranges_for_all_corners ? corner >> k : random.engine()();
      result[corner][drawn[k]] = scalar(axes_[drawn[k]], axes_[drawn[k]].ends[side % 2]);
    }
  }
  return result;
}

std::vector<std::string> keys_of(std::span<const Parameter> parameters) {
  std::vector<std::string> keys;
  for (const Parameter& parameter : parameters) keys.push_back(parameter.key);
  return keys;
}

}  // namespace fluxloop
