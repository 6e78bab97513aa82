#include "app/enriched_model.h"

namespace fluxloop {

void stage_enriched_model(Job& job, const GuardedModel& guard,
                          const std::filesystem::path& original) {
  if (guard.tally().lessons == 0) return;
  const std::string name = fmt::format("models/{}.enriched.h5", original.stem().string());
  guard.save(job.staged(name));
  job.summary()["enriched_model"] = name;
  tell(fmt::format("{} has learned from the solver. To keep that, use --model {}", guard.name(),
                   job.final_path(name).string()));
}

}  // namespace fluxloop
