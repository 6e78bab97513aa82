#include "core/probe_lookup.h"

#include "core/text.h"

namespace fluxloop {

std::string_view without_apostrophe(std::string_view name) {
  return name.substr(name.starts_with('\'') && name.find_first_of("=+-@", 1) == 1 ? 1 : 0);
}

ProbeLookup::ProbeLookup(std::span<const std::string> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact_.emplace(names[i], i);
    in_lower_case_.emplace(lower_case(names[i]), i);
  }
}

std::optional<std::size_t> ProbeLookup::find(std::string_view name) const {
  for (const std::string_view spelling : {name, without_apostrophe(name)}) {
    if (const auto found = exact_.find(std::string(spelling)); found != exact_.end())
      return found->second;
    if (const auto found = in_lower_case_.find(lower_case(spelling)); found != in_lower_case_.end())
      return found->second;
  }
  return std::nullopt;
}

}  // namespace fluxloop
