#pragma once

#include "app/job.h"

namespace fluxloop {

/// If the case asks for it, solves it again at one order less, and tells and notes in the summary
/// how far that lies from the solver's `solution` at the sites.
void check_mesh(Job& job, const Case& solved, const Solution& solution,
                std::span<const Site> sites);

/// Likewise, with a first solve of its own.
void check_mesh_of_base_case(Job& job);

}  // namespace fluxloop
