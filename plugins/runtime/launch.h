#pragma once

#include <filesystem>

namespace fluxloop::runtime {

/// Starts a program with one argument, and returns a socket whose other end is its standard input.
/// The program is no child of this process, which gets no SIGCHLD from it and cannot wait for it.
/// Nor does it get this process's signals, or take itself for one of its ranks. Throws RunError.
[[nodiscard]] int launch_detached(const std::filesystem::path& program, std::string_view argument);

}  // namespace fluxloop::runtime
