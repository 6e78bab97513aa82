#include "core/registry.h"

namespace fluxloop {

std::map<std::string, std::any>& registry(std::type_index type) {
  static std::map<std::type_index, std::map<std::string, std::any>> registries;
  return registries[type];
}

}  // namespace fluxloop
