#pragma once

#include <filesystem>
#include <string_view>

namespace fluxloop {

[[nodiscard]] std::string_view version();

/// The folder of the libraries and modules.
[[nodiscard]] std::filesystem::path library_folder();

/// The folder of the examples and the report's template.
[[nodiscard]] std::filesystem::path share_folder();

}  // namespace fluxloop
