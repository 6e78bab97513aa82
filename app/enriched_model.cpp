#include "app/enriched_model.h"

#include "core/error.h"
#include "parameter_sweeps/fingerprint.h"

namespace fluxloop {
namespace {

/// Whether writing a model of this provenance there would lose nothing.
bool is_free_for(const Provenance& provenance, const std::filesystem::path& path) {
  if (!std::filesystem::exists(std::filesystem::symlink_status(path))) return true;
  try {
    return read_provenance(path) == provenance;
  } catch (const InputError&) {
    return false;
  }
}

Provenance provenance_of_enriched(Job& job, const std::filesystem::path& original) {
  std::string asked = fmt::format("{}\n{}\n{}", job.summary()["command"].dump(),
                                  InputFiles().fingerprint(original), job.study().resolved());
  for (const auto& [path, bytes] : job.study().files().contents())
    asked += fmt::format("{}\n", digest(bytes));
  Provenance provenance = read_provenance(original);
  provenance.cases = fmt::format("{:016x}", digest(asked));
  return provenance;
}

}  // namespace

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
  const Provenance provenance = provenance_of_enriched(job, original);
  const std::string stem = original.stem().string() + ".enriched";
  std::string name = path_of_model(stem);
  for (int number = 2; !job.overwrites() && !is_free_for(provenance, job.final_path(name));
       ++number)
    name = path_of_model(fmt::format("{}.{}", stem, number));
  guard.save(job.staged(name));
  write_provenance(job.staged(name), provenance);
  job.summary()["enriched_model"] = name;
  tell(fmt::format("{} has learned from the solver. To keep that, use --model {}", guard.name(),
                   job.final_path(name).string()));
}

}  // namespace fluxloop
