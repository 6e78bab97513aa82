#pragma once

namespace fluxloop {

/// Sets up the threads and the memory of a process that is fluxloop's alone, and so never of a
/// host. Call it before any module is loaded.
void prepare_own_process();

}  // namespace fluxloop
