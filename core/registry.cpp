#include "core/registry.h"

#include <map>
#include <mutex>

namespace fluxloop {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<std::type_index, std::map<std::string, std::any>> entries;
};

Registry& registry() {
  static Registry all;
  return all;
}

template <typename Use>
auto with_entries(std::type_index type, Use&& use) {
  const std::scoped_lock lock(registry().mutex);
  return use(registry().entries[type]);
}

}  // namespace

void add_entry(const std::string& name, std::any entry) {
  with_entries(entry.type(), [&](auto& entries) { entries.try_emplace(name, std::move(entry)); });
}

const std::any* find_entry(std::type_index type, const std::string& name) {
  return with_entries(type, [&](const auto& entries) {
    const auto found = entries.find(name);
    return found == entries.end() ? nullptr : &found->second;
  });
}

std::vector<std::string> entry_names(std::type_index type) {
  return with_entries(type, [](const auto& entries) {
    std::vector<std::string> names;
    for (const auto& entry : entries) names.push_back(entry.first);
    return names;
  });
}

}  // namespace fluxloop
