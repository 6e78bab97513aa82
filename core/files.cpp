#include "core/files.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/error.h"

namespace fluxloop {

void require_readable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) {
    throw InputError("{}: no such file. Check the path.", path.string());
  }
  if (!std::filesystem::is_regular_file(path, ignored)) {
    throw InputError("{}: this is not a file. Give the path of a file.", path.string());
  }
  if (!std::ifstream(path)) {
    throw InputError("{}: cannot read it: {}.", path.string(),
                     std::generic_category().message(errno));
  }
}

std::string read_file(const std::filesystem::path& path, std::uintmax_t size_limit) {
  require_readable(path);
  const std::uintmax_t size = std::filesystem::file_size(path);
  if (size > size_limit) {
    throw InputError("{}: the file is larger than the limit of {} MB.", path.string(),
                     size_limit / 1'000'000);
  }
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(text.data(), static_cast<std::streamsize>(size))) {
    throw InputError("{}: cannot read the whole file.", path.string());
  }
  return text;
}

std::string_view as_text(std::string_view bytes, const std::filesystem::path& path) {
  // Instruments pad their text with zero bytes too, but neither start with one nor write the other
  // control characters.
  const std::string_view start = bytes.substr(0, 1000);
  if (const std::size_t zero = start.find('\0');
      zero < 4 || (zero != std::string::npos &&
                   start.find_first_of("\1\2\3\4\5\6\7\10\32") != std::string::npos)) {
    throw InputError("{}: this is a binary or UTF-16 file. Save it as plain UTF-8 text.",
                     path.string());
  }
  return bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  if (!file) {
    throw RunError("{}: cannot write it: {}.", path.string(),
                   std::generic_category().message(errno));
  }
}

}  // namespace fluxloop
