#include "core/document.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/files.h"
#include "core/text.h"

namespace fluxloop {
namespace {

constexpr std::size_t max_bytes = 8'000'000;
constexpr std::size_t max_values = 500'000;
constexpr std::size_t max_depth = 32;

/// Text pasted from a page has no-break spaces, and yaml-cpp knows no line that ends in CR alone.
std::string with_plain_blanks(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\u00a0")) {
      plain += ' ';
      ++i;
    } else if (!text.substr(i).starts_with("\r\n")) {
      plain += text[i] == '\r' ? '\n' : text[i];
    }
  }
  return plain;
}

/// Replaces a map's child by the entries of the map, or the list of maps, that it holds. The map's
/// own keys win over those, and an earlier map's over a later one's.
void merge(Node& map, std::size_t child) {
  const auto at = map.children.begin() + static_cast<std::ptrdiff_t>(child);
  Node given = std::move(*at);
  const auto after = map.children.erase(at);
  std::set<std::string> taken;
  for (const Node& own : map.children) taken.insert(lower_case(own.key));
  std::vector<Node> merged;
  for (const Node& source :
       given.kind == Node::Kind::list ? std::span(given.children) : std::span(&given, 1)) {
    if (source.kind != Node::Kind::map) {
      throw InputError("{}: << merges a map or a list of maps. Give one, as in <<: *copper.",
                       given.place);
    }
    std::ranges::copy_if(source.children, std::back_inserter(merged),
                         [&](const Node& entry) { return !taken.contains(lower_case(entry.key)); });
    for (const Node& entry : source.children) taken.insert(lower_case(entry.key));
  }
  map.children.insert(after, merged.begin(), merged.end());
}

/// Builds a tree from yaml-cpp's events. Its own loader is slower, and at a comma outside all
/// brackets finds one empty document after another until the memory runs out.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string source, std::string folder, bool has_lines)
      : source_(std::move(source)), folder_(std::move(folder)), has_lines_(has_lines) {}

  Node parse(const std::string& text) {
    text_ = with_plain_blanks(text);
    if (const std::size_t at = text_.find('\0'); at != std::string::npos) {
      throw InputError("{}: this line holds a zero byte. Save the study as plain UTF-8 text.",
                       place(std::ranges::count(text_.substr(0, at), '\n')));
    }
    try {
      std::istringstream stream(text_);
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) anchors_.clear();
      return std::move(root_);
    } catch (const YAML::Exception& error) {
      throw InputError(
          "{}: this is not valid YAML ({}). Check the brackets, and indent with spaces.",
          place(error.mark), error.msg);
    }
  }

 private:
  using Style = YAML::EmitterStyle::value;

  /// A list or a map that has not ended yet.
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key;  ///< It waits for its value.
    std::set<std::string> seen;
    bool key_merges = false;                 ///< That key is YAML's merge key, a plain <<.
    std::optional<std::size_t> merge_place;  ///< The child that holds what is to be merged.
  };

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!open_.empty()) refuse_blank(open_.back(), mark);
    add(make(Node::Kind::null, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!open_.empty() && !open_.back().key) open_.back().key_merges = text == "<<" && tag != "!";
    add(make(Node::Kind::scalar, mark, text), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // An alias within its own anchor would nest without end.
    if (!anchors_.contains(anchor)) refuse_size(place(mark));
    count(anchors_[anchor], open_.size());
    add(anchors_[anchor], YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       Style /*style*/) override {
    open_.push_back({make(Node::Kind::list, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  Style /*style*/) override {
    open_.push_back({make(Node::Kind::map, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  /// Lines count from 0.
  [[nodiscard]] std::string place(std::ptrdiff_t line) const {
    return has_lines_ && line >= 0 ? fmt::format("{}:{}", source_, line + 1) : source_;
  }
  [[nodiscard]] std::string place(const YAML::Mark& mark) const { return place(mark.line); }

  /// yaml-cpp marks a blank item of a list at whatever follows it, which may be lines later.
  [[nodiscard]] int line_of_blank_item(const YAML::Mark& mark) const {
    const std::vector<std::string> lines = split(text_, '\n');
    for (int i = std::min<int>(mark.line, std::ssize(lines) - 1); i >= 0; --i) {
      const std::string_view line = trim(std::string_view(lines[i]).substr(0, lines[i].find('#')));
      if (i < mark.line && !line.empty()) return line == "-" ? i : mark.line;
    }
    return mark.line;
  }

  [[noreturn]] void refuse_blank(const Open& parent, const YAML::Mark& mark) const {
    const bool in_list = parent.node.kind == Node::Kind::list;
    if (!in_list && !parent.key) throw InputError("{}: a key must be a plain name.", place(mark));
    std::vector<std::string> path;
    for (const Open& level : open_)
      path.push_back(level.key ? level.key->text : std::to_string(level.node.children.size()));
    throw InputError("{}: {}: the value is blank or null. Give one, or remove {}.",
                     in_list ? place(line_of_blank_item(mark)) : parent.key->place, join(path, "."),
                     in_list ? "this item of the list"
                             : "the key; for a section with all its defaults, write {}");
  }

  [[noreturn]] static void refuse_size(const std::string& place) {
    throw InputError("{}: a study may nest {} levels deep and hold {} values in {} MB at most.",
                     place, max_depth, max_values, max_bytes / 1'000'000);
  }

  /// The limits also stop aliases that multiply.
  void count(const Node& node, std::size_t depth) {
    bytes_ += node.key.size() + node.text.size();
    if (depth > max_depth || ++values_ > max_values || bytes_ > max_bytes) refuse_size(node.place);
    for (const Node& child : node.children) count(child, depth + 1);
  }

  Node make(Node::Kind kind, const YAML::Mark& mark, const std::string& text = "") {
    Node node{.kind = kind, .text = text, .place = place(mark), .folder = folder_};
    count(node, open_.size());
    return node;
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    if (last.merge_place) merge(last.node, *last.merge_place);
    add(std::move(last.node), last.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) count(anchors_[anchor] = node, 0);
    if (open_.empty()) return add_document(std::move(node));
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::map && !parent.key) {
      if (node.text.empty()) throw InputError("{}: a key must be a plain name.", node.place);
      if (!parent.seen.insert(node.text).second)
        throw InputError("{}: \"{}\" is given twice. Keep one.", node.place, node.text);
      parent.key = std::move(node);
      --values_;
      return;
    }
    if (const auto key = std::exchange(parent.key, std::nullopt)) {
      node.key = key->text;
      node.place = key->place;
      if (std::exchange(parent.key_merges, false)) parent.merge_place = parent.node.children.size();
    }
    parent.node.children.push_back(std::move(node));
  }

  void add_document(Node node) {
    if (node.kind == Node::Kind::null) return;
    if (root_.kind != Node::Kind::null) {
      throw InputError("{}: a second YAML document starts here. Remove the \"---\" before it.",
                       node.place);
    }
    root_ = std::move(node);
  }

  std::string source_;
  std::string folder_;
  bool has_lines_;
  std::string text_;
  Node root_{.place = source_, .folder = folder_};
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  int last_start_ = -1;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

/// The child that the longest leading run of `path` names, since a key may itself hold dots.
/// Removes that run from `path`.
std::vector<Node>::iterator descend(Node& node, std::span<const std::string>& path) {
  for (std::size_t length = path.size(); length > 0; --length) {
    const std::string key = join(path.first(length), ".");
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const Node& child = node.children[i];
      if (node.kind == Node::Kind::list ? key == std::to_string(i) : &child == node.find(key)) {
        path = path.subspan(length);
        return node.children.begin() + static_cast<std::ptrdiff_t>(i);
      }
    }
  }
  return node.children.end();
}

void assign(Node& node, std::span<const std::string> path, Node value) {
  const bool removing = value.kind == Node::Kind::null;
  auto child = descend(node, path);
  if (child == node.children.end()) {
    if (removing) return;
    if (node.kind == Node::Kind::list) {
      throw InputError("--set: \"{}\" is not a position in the list \"{}\". Count from 0 to {}.",
                       path.front(), node.key, std::max<std::size_t>(node.children.size(), 1) - 1);
    }
    node.kind = Node::Kind::map;
    child = node.children.insert(child, {.key = path.front(), .place = value.place});
    path = path.subspan(1);
  }
  if (!path.empty()) {
    assign(*child, path, std::move(value));
  } else if (removing) {
    node.children.erase(child);
  } else {
    value.key = child->key;
    *child = std::move(value);
  }
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.kind == Node::Kind::scalar) {
    out << node.text;
  } else if (node.kind == Node::Kind::list) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const Node& child : node.children) emit(out, child);
    out << YAML::EndSeq;
  } else {
    if (node.children.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const Node& child : node.children) {
      out << YAML::Key;
      if (child.key == "<<") out << YAML::DoubleQuoted;
      emit(out << child.key << YAML::Value, child);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  auto found = std::ranges::find(children, name, &Node::key);
  if (found == children.end()) {
    found = std::ranges::find_if(
        children, [&](const Node& child) { return equal_ignoring_case(child.key, name); });
  }
  return found == children.end() ? nullptr : &*found;
}

// A name may hold dots itself, so the key is not simply split at them.
const Node* Node::find_value(std::string_view dotted) const {
  for (std::size_t i = 0; i < children.size(); ++i) {
    const Node& child = children[i];
    const std::string name = kind == Kind::list ? std::to_string(i) : child.key;
    if (!equal_ignoring_case(dotted.substr(0, name.size()), name)) continue;
    const std::string_view rest = dotted.substr(name.size());
    if (rest.empty() && child.kind == Kind::scalar) return &child;
    if (const Node* value = rest.starts_with('.') ? child.find_value(rest.substr(1)) : nullptr)
      return value;
  }
  return nullptr;
}

Node load_document(const std::filesystem::path& path) {
  return parse_document(std::string(as_text(read_file(path, max_bytes), path)), path.string(),
                        path.parent_path());
}

Node parse_document(const std::string& text, const std::string& source,
                    const std::filesystem::path& folder) {
  Node document = TreeBuilder(source, folder, true).parse(text);
  if (document.kind != Node::Kind::map) {
    throw InputError(
        "{}: this is not a study, which is a YAML map of settings. "
        "\"fluxloop example\" lists some to start from.",
        source);
  }
  document.place = source;
  return document;
}

void apply_override(Node& document, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const auto path = split(trim(std::string_view(assignment).substr(0, equals)), '.');
  const std::string value = equals == std::string::npos ? "" : assignment.substr(equals + 1);
  if (trim(value).empty() || std::ranges::count(path, "") > 0 || path.size() > max_depth) {
    throw InputError("--set {}: write it as dotted.key=VALUE, with null to remove the key.",
                     assignment);
  }
  assign(document, path, TreeBuilder("--set", "", false).parse(value));
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + '\n';
}

}  // namespace fluxloop
