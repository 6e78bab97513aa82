#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace fluxloop {

/// Throws InputError, naming the file, unless it is a regular file that can be read.
void require_readable(const std::filesystem::path& path);

/// The whole of a file. Throws InputError.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::uintmax_t size_limit);

/// A file's bytes as text, less the byte-order mark. Throws InputError if they are no text.
[[nodiscard]] std::string_view as_text(std::string_view bytes, const std::filesystem::path& path);

/// Replaces the file's content. Throws RunError.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace fluxloop
