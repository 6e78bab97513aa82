#include "app/needs.h"

#include <algorithm>
#include <map>

#include "core/distributed.h"
#include "core/error.h"
#include "core/machine_memory.h"
#include "core/registry.h"
#include "parameter_sweeps/record.h"

namespace fluxloop {
namespace {

// These are fitted to measured runs of the examples; `benchmarks/run estimates` checks them.
constexpr double bytes_per_case = 350;
constexpr double solver_bytes_per_second = 1e9;
constexpr double sampled_bytes_per_second = 2e7;
constexpr double assembled_bytes_per_second = 2e8;

double rank_bytes(const Study& study) {
  return study.survey().footprint.bytes + 3 * Recorder(study).record_bytes() +
         bytes_per_case * static_cast<double>(study.design().size());
}

}  // namespace

Needs::Needs(const Study& study)
    : solving_bytes(rank_bytes(study)), shared_bytes(shared_bytes_of(study)) {
  const Survey& survey = study.survey();
  const double dataset_bytes = Recorder(study).dataset_bytes();
  solving_seconds =
      static_cast<double>(survey.groups.size()) * survey.footprint.bytes / solver_bytes_per_second +
      dataset_bytes / sampled_bytes_per_second;
  serial_seconds = dataset_bytes / assembled_bytes_per_second;

  std::map<std::string, double> libraries;
  for (const SurrogateSettings& surrogate : study.surrogates()) {
    const auto* estimator = find_registered<TrainingEstimator>(surrogate.method);
    if (estimator == nullptr) continue;
    const TrainingNeeds needs = estimator->estimate(study, surrogate.settings);
    training_bytes += needs.bytes;
    training_seconds += needs.seconds;
    libraries[surrogate.method] = needs.library_bytes;
  }
  for (const auto& [method, bytes] : libraries) training_bytes += bytes;
}

double shared_bytes_of(const Study& study) {
  const auto* problem = dynamic_cast<const DistributedProblem*>(study.base().problem.get());
  return problem != nullptr ? problem->shared_bytes() : 0;
}

void require_memory_for_ranks(const Study& study, int leaders, double teams) {
  const double memory = usable_memory();
  const double each = rank_bytes(study);
  const double shared = shared_bytes_of(study);
  const auto cases = static_cast<double>(study.design().size());
  const double solving = std::min<double>(leaders, cases);
  if (solving == 1 || (each - shared) * solving + shared * std::min(teams, cases) <= memory) return;
  throw InputError(
      "{}: {} ranks on one machine need about {:.3g} GB each, but it gives them {:.3g} GB. Start "
      "at most "
      "{} on each machine{}.",
      study.source(), solving, each / 1e9, memory / 1e9,
      std::max(1, static_cast<int>(memory / each)),
      shared > 0 ? " that lead a case, as by raising sweep.ranks_per_case" : "");
}

}  // namespace fluxloop
