#include "core/machine_memory.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/text.h"

namespace fluxloop {
namespace {

namespace fs = std::filesystem;

/// The least limit of a group and of those above it. One without a limit has "max" there.
double least_limit(const fs::path& mount, fs::path group, const char* file) {
  double least = INFINITY;
  for (;; group = group.parent_path()) {
    if (double limit = 0; std::ifstream(mount / group / file) >> limit)
      least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

double usable_memory(const fs::path& root) {
  double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  const fs::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:GROUP, and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const fs::path group = fs::path(path).relative_path();
    if (controllers.empty()) {
      memory = std::min(memory, least_limit(mount, group, "memory.max"));
    } else if (std::ranges::count(split(controllers, ','), "memory") > 0) {
      memory = std::min(memory, least_limit(mount / controllers, group, "memory.limit_in_bytes"));
    }
  }
  return memory;
}

}  // namespace fluxloop
