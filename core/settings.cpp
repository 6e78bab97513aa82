#include "core/settings.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace fluxloop {
namespace {

std::string bounds(const Rule& rule) {
  std::vector<std::string> parts;
  if (rule.minimum) parts.push_back("at least " + with_unit(*rule.minimum, rule.unit));
  if (rule.above) parts.push_back("above " + with_unit(*rule.above, rule.unit));
  if (rule.maximum) parts.push_back("at most " + with_unit(*rule.maximum, rule.unit));
  return join(parts, " and ");
}

std::string allowed(const Rule& rule) {
  if (!rule.choices.empty()) return join(rule.choices);
  const std::string range = bounds(rule);
  return range.empty() && !rule.unit.empty() ? fmt::format("in {}", rule.unit) : range;
}

Node scalar(std::string key, std::string text) {
  return {.kind = Node::Kind::scalar, .key = std::move(key), .text = std::move(text)};
}

}  // namespace

std::string with_unit(double value, std::string_view unit) {
  const std::string brief = fmt::format("{:g}", value);
  std::string_view digits = brief;
  const std::string number = take_number(digits) == value ? brief : fmt::format("{}", value);
  return unit.empty() ? number : fmt::format("{} {}", number, unit);
}

Node Section::read(const Node& document, Reading& reading, const Body& body) {
  return Section(document, reading).run(body);
}

Node Section::run(const Body& body) {
  body(*this);
  const std::set<std::string> declared(declared_.begin(), declared_.end());
  for (const Node& child : node_->children) {
    if (declared.contains(child.key)) continue;
    const auto twin = std::ranges::find_if(
        declared_, [&](const std::string& key) { return equal_ignoring_case(key, child.key); });
    if (twin == declared_.end()) fail(child.key, "unknown key. " + suggest(child.key, declared_));
    if (node_->find(*twin) != &child) fail(child.key, "this key is given twice. Keep one.");
  }
  return std::move(resolved_);
}

const Node* Section::peek(const std::string& key) const {
  const auto swept = reading_->overrides.find(prefix_ + key);
  const Node* node = swept != reading_->overrides.end() ? swept->second : nullptr;
  // A long map, as of probes, is declared in its own order. Searching it for each would be
  // quadratic.
  if (const std::size_t last = declared_.size() - 1;
      node == nullptr && last < node_->children.size() && node_->children[last].key == key)
    node = &node_->children[last];
  return node != nullptr ? node : node_->find(key);
}

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  for (const Node& child : node_->children) names.push_back(child.key);
  return names;
}

std::string Section::where(const std::string& key) const {
  const Node* node = node_;
  for (const std::string& part : split(key, '.')) {
    if (const Node* child = node->find(part)) node = child;
  }
  if (const auto swept = reading_->overrides.find(prefix_ + key);
      swept != reading_->overrides.end()) {
    node = swept->second;
  }
  return fmt::format("{}: {}", node->place,
                     key.empty() ? prefix_.substr(0, prefix_.size() - 1) : prefix_ + key);
}

void Section::fail(const std::string& key, std::string_view message) const {
  throw InputError("{}: {}", where(key), message);
}

void Section::depend_on(const std::string& key, const std::filesystem::path& file) {
  reading_->settings.push_back(
      {.key = prefix_ + key, .role = role_, .text = files().fingerprint(file)});
}

void Section::skip(const std::string& key) {
  declared_.push_back(key);
}

const Node* Section::declare(const std::string& key, const Rule& rule,
                             const std::string& fallback) {
  skip(key);
  if (reading_->manual != nullptr) {
    reading_->manual->push_back({manual_prefix_ + key, rule.required ? "required" : fallback,
                                 allowed(rule), std::string(rule.doc)});
  }
  const Node* node = peek(key);
  if (node == nullptr && rule.required) {
    if (const auto slip = nearest_word(key, keys());
        slip && !equal_ignoring_case(*slip, key) && std::ranges::count(declared_, *slip) == 0) {
      fail(*slip, fmt::format("unknown key. Did you mean \"{}\"?", key));
    }
    fail(key, fmt::format("this setting is missing; add it. {}", rule.doc));
  }
  return node;
}

const Node* Section::declare_scalar(const std::string& key, const Rule& rule,
                                    const std::string& fallback) {
  const Node* node = declare(key, rule, fallback);
  if (node != nullptr && node->kind != Node::Kind::scalar) {
    fail(key, "give a single value here, not a list or a map.");
  }
  return node;
}

void Section::resolve(const std::string& key, const std::string& text) {
  reading_->settings.push_back({.key = prefix_ + key, .role = role_, .text = text});
  resolved_.children.push_back(scalar(key, text));
}

double Section::read_number(const std::string& key, const Node* node, double fallback,
                            const Rule& rule) {
  double value = fallback;
  if (node != nullptr) {
    try {
      value = parse_quantity(node->text, rule.unit);
    } catch (const InputError& error) {
      fail(key, error.what());
    }
    if ((rule.minimum && value < *rule.minimum) || (rule.above && value <= *rule.above) ||
        (rule.maximum && value > *rule.maximum)) {
      fail(key, fmt::format("{} is out of range. It must be {}.", with_unit(value, rule.unit),
                            bounds(rule)));
    }
  }
  reading_->settings.push_back({prefix_ + key, role_, std::string(rule.unit), value});
  return value;
}

void Section::add(const std::string& key, double& value, const Rule& rule) {
  const std::string fallback = reading_->manual != nullptr ? with_unit(value, rule.unit) : "";
  value = read_number(key, declare_scalar(key, rule, fallback), value, rule);
  resolved_.children.push_back(scalar(key, with_unit(value, rule.unit)));
}

void Section::add(const std::string& key, int& value, const Rule& rule) {
  const double number =
      read_number(key, declare_scalar(key, rule, std::to_string(value)), value, rule);
  if (number != std::floor(number) || std::abs(number) > std::numeric_limits<int>::max()) {
    fail(key, fmt::format("{} is not a whole number below 2^31. Give one.", number));
  }
  value = static_cast<int>(number);
  resolved_.children.push_back(scalar(key, std::to_string(value)));
}

void Section::add(const std::string& key, bool& value, const Rule& rule) {
  if (const Node* node = declare_scalar(key, rule, value ? "true" : "false")) {
    const std::string word = lower_case(node->text);
    value = word == "true" || word == "yes" || word == "on";
    if (!value && word != "false" && word != "no" && word != "off") {
      fail(key, fmt::format("\"{}\" is neither true nor false.", node->text));
    }
  }
  resolve(key, value ? "true" : "false");
}

void Section::add(const std::string& key, std::string& value, const Rule& rule) {
  if (const Node* node = declare_scalar(key, rule, value)) value = node->text;
  if (!rule.choices.empty()) {
    const auto choice = std::ranges::find_if(
        rule.choices, [&](const std::string& word) { return equal_ignoring_case(word, value); });
    if (choice == rule.choices.end()) {
      fail(key, fmt::format("\"{}\" is unknown. {}", value, suggest(value, rule.choices)));
    }
    value = *choice;
  }
  if (!value.empty()) resolve(key, value);
}

std::filesystem::path Section::read_path(const std::string& key, const Node& node) const {
  std::filesystem::path path = std::filesystem::path(node.folder) / node.text;
  if (!files().exists(path)) {
    fail(key, fmt::format("there is no file \"{}\". A path in a study starts from the study's "
                          "folder, and one on the command line from the working directory.",
                          path.string()));
  }
  return path;
}

void Section::add(const std::string& key, std::filesystem::path& value, const Rule& rule) {
  const Node* node = declare_scalar(key, rule, "");
  if (node == nullptr) return;
  value = read_path(key, *node);
  // A file counts by its content, so its path is not among the case's settings.
  resolved_.children.push_back(scalar(key, files().full_path(value)));
}

void Section::read_items(const std::string& key, const Rule& rule,
                         const std::function<std::string(const Node&)>& read) {
  const Node* node = declare(key, rule, "");
  if (node == nullptr) return;
  if (rule.required && node->kind == Node::Kind::list && node->children.empty())
    fail(key, "the list is empty. Add to it.");
  Node list{.kind = Node::Kind::list, .key = key};
  for (const Node& item :
       node->kind == Node::Kind::list ? std::span(node->children) : std::span(node, 1)) {
    if (item.kind != Node::Kind::scalar)
      fail(key, "give a list of single values, in square brackets.");
    list.children.push_back(scalar("", read(item)));
  }
  resolved_.children.push_back(std::move(list));
}

void Section::add(const std::string& key, std::vector<std::string>& values, const Rule& rule) {
  read_items(key, rule, [&](const Node& item) { return values.emplace_back(item.text); });
}

void Section::add(const std::string& key, std::vector<std::filesystem::path>& values,
                  const Rule& rule) {
  read_items(key, rule, [&](const Node& item) {
    return values.emplace_back(files().full_path(read_path(key, item))).string();
  });
}

void Section::read_list(const std::string& key, const Node* node, std::vector<double>& values,
                        const Rule& rule) {
  if (node != nullptr &&
      (node->kind != Node::Kind::list || node->children.size() != values.size())) {
    fail(key, fmt::format("give a list of {} numbers, in square brackets.", values.size()));
  }
  Node list{.kind = Node::Kind::list, .key = key};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string item = fmt::format("{}.{}", key, i);
    const Node* given = node != nullptr ? &node->children[i] : nullptr;
    if (const auto swept = reading_->overrides.find(prefix_ + item);
        swept != reading_->overrides.end()) {
      given = swept->second;
    }
    values[i] = read_number(item, given, values[i], rule);
    list.children.push_back(scalar("", with_unit(values[i], rule.unit)));
  }
  resolved_.children.push_back(std::move(list));
}

void Section::add(const std::string& key, Vector3& value, const Rule& rule) {
  std::vector<double> items(value.begin(), value.end());
  read_list(key, declare(key, rule, fmt::format("[{}, {}, {}]", value[0], value[1], value[2])),
            items, rule);
  std::ranges::copy(items, value.begin());
}

void Section::add(const std::string& key, std::vector<double>& value, std::size_t length,
                  const Rule& rule) {
  if (const Node* node = declare(key, rule, "")) {
    value.resize(length);
    read_list(key, node, value, rule);
  }
}

void Section::add_named(const std::string& name, std::vector<double>& value, std::size_t length,
                        const Rule& rule) {
  add(name, value, length, rule);
  if (reading_->manual != nullptr) {
    reading_->manual->back().key = manual_prefix_ + "NAME";
    reading_->manual->back().fallback = "";
  }
}

const Node* Section::take(const std::string& key, const Rule& rule) {
  const Node* node = declare(key, rule, "");
  if (node != nullptr) resolved_.children.emplace_back(*node).key = key;
  return node;
}

void Section::enter(const std::string& key, const std::string& label, Role role, const Body& body) {
  skip(key);
  const Node* given = peek(key);
  if (given != nullptr && given->kind != Node::Kind::map) {
    fail(key, "give a map of settings here, as {key: value} or on indented lines.");
  }
  const Node absent{.kind = Node::Kind::map, .place = node_->place};
  Section inner(given != nullptr ? *given : absent, *reading_);
  inner.prefix_ = prefix_ + key + '.';
  inner.manual_prefix_ = manual_prefix_ + label + '.';
  inner.role_ = role;
  resolved_.children.emplace_back(inner.run(body)).key = key;
}

void Section::section(const std::string& key, Role role, const Body& body) {
  enter(key, key, role, body);
}

void Section::named_section(const std::string& name, Role role, const Body& body) {
  enter(name, "NAME", role, body);
}

}  // namespace fluxloop
