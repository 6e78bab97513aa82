#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace fluxloop {

/// A YAML value that knows where it was written.
struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;             ///< Its key in the parent, if that is a map.
  std::string text;            ///< Of a scalar.
  std::vector<Node> children;  ///< Of a list or a map, in the order written.
  std::string place;           ///< "rail.yaml:14" or "--set", for messages.
  std::string folder;          ///< What a relative path in it starts from.

  /// The entry of a map under this key in any letter case, or null.
  [[nodiscard]] const Node* find(std::string_view name) const;
  /// The single value that is written under a dotted key, in which a list's items are numbers; or
  /// null.
  [[nodiscard]] const Node* find_value(std::string_view dotted) const;
};

/// Throws InputError for a file that is not a YAML map within the limits of size and nesting.
[[nodiscard]] Node load_document(const std::filesystem::path& path);

/// `source` names the text in messages; relative paths in it start from `folder`.
[[nodiscard]] Node parse_document(const std::string& text, const std::string& source,
                                  const std::filesystem::path& folder);

/// Applies "dotted.key=VALUE". The value replaces the old one whole, and null removes the key.
void apply_override(Node& document, const std::string& assignment);

[[nodiscard]] std::string to_yaml(const Node& node);

}  // namespace fluxloop
