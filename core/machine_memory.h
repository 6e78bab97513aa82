#pragma once

#include <filesystem>

namespace fluxloop {

/// The bytes that this job's processes on this machine may use together: the machine's memory, or
/// the limit of a control group, as Slurm and containers set it. `root` holds proc/ and sys/.
[[nodiscard]] double usable_memory(const std::filesystem::path& root = "/");

}  // namespace fluxloop
