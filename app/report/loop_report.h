#pragma once

#include "app/results.h"
#include "core/study.h"

namespace fluxloop {

void write_loop_report(const std::filesystem::path& path, const Study& study, const Json& summary,
                       std::span<const Table> tables);

}  // namespace fluxloop
