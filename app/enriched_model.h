#pragma once

#include "app/job.h"
#include "plugins/guarded_model.h"

namespace fluxloop {

/// Tells who answered and why, and notes it in the summary.
void note_answer(Job& job, const Verdict& verdict);

/// Stages what a reduced model has learned from the solver, under a name that replaces neither the
/// user's own file nor what another job has taught it.
void stage_enriched_model(Job& job, const GuardedModel& guard,
                          const std::filesystem::path& original);

}  // namespace fluxloop
