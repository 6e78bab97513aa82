#include "core/installation.h"

#include <dlfcn.h>

namespace fluxloop {

std::string_view version() {
  return FLUXLOOP_VERSION;
}

std::filesystem::path library_folder() {
  static const char anchor = 0;
  Dl_info library{};
  dladdr(&anchor, &library);
  return std::filesystem::canonical(library.dli_fname).parent_path();
}

std::optional<std::string> load_library(const std::filesystem::path& path, bool check_symbols) {
  if (dlopen(path.c_str(), (check_symbols ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL) != nullptr)
    return std::nullopt;
  return dlerror();
}

std::filesystem::path share_folder() {
  return library_folder().parent_path().parent_path() / "share" / "fluxloop";
}

}  // namespace fluxloop
