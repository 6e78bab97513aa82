#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/design.h"

namespace fluxloop {

struct CaseTable {
  std::vector<Axis> axes;
  std::vector<std::string> warnings;  ///< Of rows that repeat others, or may sum them up.
};

/// The columns of a table that are headed by the dotted key of a `known` parameter, which a unit
/// may follow. Other columns are ignored, unless they look like a slip. Throws InputError.
[[nodiscard]] CaseTable read_case_table(const std::string& source, std::string_view content,
                                        std::span<const Parameter> known);

}  // namespace fluxloop
