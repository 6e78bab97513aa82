#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace fluxloop {

[[nodiscard]] std::string_view version();

/// The folder of the libraries and modules.
[[nodiscard]] std::filesystem::path library_folder();

/// Loads a shared library for good. Returns why it does not load, if it does not.
[[nodiscard]] std::optional<std::string> load_library(const std::filesystem::path& path,
                                                      bool check_symbols = true);

/// The folder of the examples and the report's template.
[[nodiscard]] std::filesystem::path share_folder();

}  // namespace fluxloop
