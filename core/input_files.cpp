#include "core/input_files.h"

#include <fmt/core.h>

#include "core/checksum.h"
#include "core/files.h"

namespace fluxloop {
namespace {

constexpr std::uintmax_t max_bytes = 2'000'000'000;

}  // namespace

const std::string& InputFiles::full_path(const std::filesystem::path& path) {
  std::string& full = full_paths_[path];
  if (full.empty()) {
    std::error_code ignored;
    full = contents_.contains(path) ? path : std::filesystem::canonical(path, ignored);
  }
  return full;
}

bool InputFiles::exists(const std::filesystem::path& path) {
  std::error_code ignored;
  return contents_.contains(full_path(path)) || std::filesystem::is_regular_file(path, ignored);
}

std::string_view InputFiles::text(const std::filesystem::path& path) {
  return as_text(bytes(path), path);
}

std::string InputFiles::fingerprint(const std::filesystem::path& path) {
  return *get<std::string>("fingerprint\n" + path.string(), [&] {
    const std::string& all = bytes(path);
    return fmt::format("a file of {} bytes with CRC {:08x}", all.size(), checksum_of(all));
  });
}

const std::string& InputFiles::bytes(const std::filesystem::path& path) {
  const std::string& full = full_path(path);
  if (!contents_.contains(full)) contents_.emplace(full, read_file(path, max_bytes));
  return contents_[full];
}

}  // namespace fluxloop
