#include "core/design.h"

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_cases = 1'000'000;

[[noreturn]] void fail(const Node& node, const std::string& key, std::string_view message) {
  throw InputError("{}: sweep.grid{}{}: {}", node.place, key.empty() ? "" : ".", key, message);
}

Parameter find_parameter(const Node& node, const std::string& key, std::span<const Setting> base) {
  std::vector<std::string> known;
  for (const Setting& setting : base) {
    if (!setting.number || setting.role == Role::none) continue;
    if (equal_ignoring_case(setting.key, key)) return {setting.key, setting.unit, setting.role};
    known.push_back(setting.key);
  }
  fail(node, key, "the cases have no number under this key. " + suggest(key, known));
}

}  // namespace

Design::Design(Section& sweep, std::span<const Setting> base) {
  const Node* grid = sweep.take(
      "grid", {.doc = "A map from dotted keys to lists of values. The cases are all their "
                      "combinations, the last key running fastest. An item of a list is KEY.0."});
  if (grid != nullptr) add_axes(*grid, "", base);
}

void Design::add_axes(const Node& node, const std::string& key, std::span<const Setting> base) {
  if (node.children.empty() || (key.empty() && node.kind != Node::Kind::map)) {
    fail(node, key,
         key.empty() ? "the grid is empty. Give keys with lists of values, such as "
                       "{excitation.scale: [1, 2]}, or remove the sweep."
                     : "it needs a list of values that is not empty, such as [1, 2].");
  }
  if (node.kind == Node::Kind::map) {
    for (const Node& child : node.children) {
      add_axes(child, key.empty() ? child.key : key + '.' + child.key, base);
    }
    return;
  }
  const Parameter parameter = find_parameter(node, key, base);
  if (std::ranges::count(parameters_, parameter.key, &Parameter::key) > 0) {
    fail(node, key, "this key is given twice. Keep one.");
  }
  std::set<double> seen;
  for (const Node& value : node.children) {
    bool is_new = false;
    try {
      is_new = seen.insert(parse_quantity(value.text, parameter.unit)).second;
    } catch (const InputError& error) {
      fail(value, key, error.what());
    }
    if (!is_new) fail(value, key, fmt::format("{} is listed twice. Keep one.", value.text));
  }
  size_ *= node.children.size();
  if (size_ > max_cases) {
    fail(node, key, fmt::format("the grid has more cases than the limit of {}.", max_cases));
  }
  parameters_.push_back(parameter);
  values_.push_back(node.children);
}

std::map<std::string, const Node*> Design::overrides(std::size_t index) const {
  std::map<std::string, const Node*> result;
  for (std::size_t axis = parameters_.size(); axis-- > 0; index /= values_[axis].size()) {
    result[parameters_[axis].key] = &values_[axis][index % values_[axis].size()];
  }
  return result;
}

}  // namespace fluxloop
