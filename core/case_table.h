#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/design.h"

namespace fluxloop {

/// The columns of a table that are headed by the dotted key of a `known` parameter, which a unit
/// may follow. Other columns are ignored, unless they look like a slip. Throws InputError.
[[nodiscard]] std::vector<Axis> read_case_table(const std::string& source, std::string_view content,
                                                std::span<const Parameter> known);

}  // namespace fluxloop
