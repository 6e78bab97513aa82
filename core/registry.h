#pragma once

#include <any>
#include <map>
#include <string>
#include <typeindex>
#include <vector>

namespace fluxloop {

/// Everything that is registered with this type, by name.
[[nodiscard]] std::map<std::string, std::any>& registry(std::type_index type);

/// The entry of this name, or null.
template <typename Entry>
[[nodiscard]] const Entry* find_registered(const std::string& name) {
  const auto& entries = registry(typeid(Entry));
  const auto found = entries.find(name);
  return found == entries.end() ? nullptr : std::any_cast<Entry>(&found->second);
}

template <typename Entry>
[[nodiscard]] std::vector<std::string> registered_names() {
  std::vector<std::string> names;
  for (const auto& entry : registry(typeid(Entry))) names.push_back(entry.first);
  return names;
}

/// A constant of this type registers its entry when its library is loaded.
struct Registration {
  template <typename Entry>
  Registration(const std::string& name, Entry entry) {
    registry(typeid(Entry))[name] = std::move(entry);
  }
};

}  // namespace fluxloop
