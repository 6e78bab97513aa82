#include "app/enriched_model.h"

namespace fluxloop {

void note_answer(Job& job, const Verdict& verdict) {
  Json& summary = job.summary();
  summary["answered_by"] = verdict.answered_by;
  if (verdict.error_estimate) {
    summary["error_estimate"] = *verdict.error_estimate;
    tell(fmt::format("{} answered, and expects a relative error of {:.2g}{}", verdict.answered_by,
                     *verdict.error_estimate,
                     verdict.measured ? "" : " against the solver on its mesh"));
  }
  if (verdict.measured)
    tell("it is a fit to a measurement: the study's mesh, materials and field played no part");
  if (!verdict.hand_over.empty()) {
    summary["hand_over"] = verdict.hand_over;
    tell(fmt::format("{}. The solver answered.", verdict.hand_over));
  }
}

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
