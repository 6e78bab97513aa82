#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/document.h"
#include "core/settings.h"

namespace fluxloop {

/// A setting that a sweep varies.
struct Parameter {
  std::string key;
  std::string unit;
  Role role = Role::none;
};

/// The cases of a sweep: every combination of the parameters' values, the last running fastest.
/// Without parameters it has the base case alone.
class Design {
 public:
  Design() = default;
  /// Reads the `sweep` section. `base` holds the settings that can be swept.
  Design(Section& sweep, std::span<const Setting> base);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// A case's values, by key. They live as long as this design.
  [[nodiscard]] std::map<std::string, const Node*> overrides(std::size_t index) const;

 private:
  void add_axes(const Node& node, const std::string& key, std::span<const Setting> base);

  std::vector<Parameter> parameters_;
  std::vector<std::vector<Node>> values_;
  std::size_t size_ = 1;
};

}  // namespace fluxloop
