#pragma once

#include "app/results.h"
#include "core/comparison.h"

namespace fluxloop {

void write_validation_report(const std::filesystem::path& path, const Study& study,
                             const Json& summary, const Comparison& comparison);

}  // namespace fluxloop
