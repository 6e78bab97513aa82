#pragma once

#include "app/job.h"
#include "plugins/guarded_model.h"

namespace fluxloop {

/// Stages what a reduced model has learned from the solver, beside the user's own file.
void stage_enriched_model(Job& job, const GuardedModel& guard,
                          const std::filesystem::path& original);

}  // namespace fluxloop
