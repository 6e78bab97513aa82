#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace fluxloop {

/// A name without the apostrophe that a table of results puts before one that looks like a formula.
[[nodiscard]] std::string_view without_apostrophe(std::string_view name);

/// Finds a probe by its name in a table: as it is spelt, or else in any letter case and without
/// that apostrophe.
class ProbeLookup {
 public:
  explicit ProbeLookup(std::span<const std::string> names);

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;

 private:
  std::unordered_map<std::string, std::size_t> exact_;
  std::unordered_map<std::string, std::size_t> in_lower_case_;
};

}  // namespace fluxloop
