#pragma once

#include <any>
#include <string>
#include <typeindex>
#include <vector>

namespace fluxloop {

// Entries are kept by their type and name, and are never removed. These are thread-safe.
void add_entry(const std::string& name, std::any entry);
[[nodiscard]] const std::any* find_entry(std::type_index type, const std::string& name);
[[nodiscard]] std::vector<std::string> entry_names(std::type_index type);

/// The entry of this name, or null.
template <typename Entry>
[[nodiscard]] const Entry* find_registered(const std::string& name) {
  return std::any_cast<Entry>(find_entry(typeid(Entry), name));
}

template <typename Entry>
[[nodiscard]] std::vector<std::string> registered_names() {
  return entry_names(typeid(Entry));
}

/// A constant of this type registers its entry when its library is loaded. The first of a name
/// stays.
struct Registration {
  Registration(const std::string& name, std::any entry) { add_entry(name, std::move(entry)); }
};

}  // namespace fluxloop
