#pragma once

#include <filesystem>
#include <span>

#include "app/results.h"

namespace fluxloop {

/// Every `stride`-th row of `width` numbers, to the five digits that a picture needs.
[[nodiscard]] Json thinned(std::span<const double> values, std::size_t width = 1,
                           std::size_t stride = 1);

/// Writes a page that needs no other file and no network, and that `script` draws from the data.
void write_page(const std::filesystem::path& path, const std::string& script, const Json& data);

/// The summary among the data of such a page; null if the file cannot be read as one.
[[nodiscard]] Json read_page_summary(const std::filesystem::path& path);

}  // namespace fluxloop
