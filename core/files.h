#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace fluxloop {

/// Throws InputError, naming the file, unless it is a regular file that can be read.
void require_readable(const std::filesystem::path& path);

/// The whole of a text file, less its byte-order mark. Throws InputError.
[[nodiscard]] std::string read_text(const std::filesystem::path& path, std::uintmax_t size_limit);

/// Replaces the file's content. Throws RunError.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace fluxloop
