#include "app/needs.h"

#include <unistd.h>

#include <algorithm>

#include "core/distributed.h"
#include "core/error.h"
#include "core/text.h"
#include "parameter_sweeps/record.h"

namespace fluxloop {
namespace {

// These are fitted to measured runs of the examples; `benchmarks/run estimates` checks them.
constexpr double bytes_per_case = 350;
constexpr double libtorch_bytes = 1.4e8;
constexpr double bytes_per_kept_point = 130;
/// The part of a footprint that a second solver in the same process does not need again.
constexpr double solver_library_bytes = 1.9e8;
/// A solver, the basis that it teaches, and that basis as it grows.
constexpr double footprints_to_project = 2.4;
constexpr double solver_bytes_per_second = 1e9;
constexpr double sampled_bytes_per_second = 2e7;
constexpr double assembled_bytes_per_second = 2e8;
constexpr double seconds_per_surrogate = 30;
constexpr double steps_per_second = 300;

double rank_bytes(const Study& study) {
  return study.survey().footprint.bytes + 3 * Recorder(study).record_bytes() +
         bytes_per_case * static_cast<double>(study.design().size());
}

std::optional<double> number_in(const Node& map, std::string_view key) {
  const Node* node = map.find(key);
  std::string_view text = node != nullptr ? std::string_view(node->text) : "";
  return take_number(text);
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

  // A method either keeps a reservoir of points for a network, or has a solver of its own.
  const double points = static_cast<double>(study.design().size() * survey.frames) *
                        study.dataset().points * (1 - study.dataset().held_out);
  const Node resolved = parse_document(study.resolved(), study.source(), {});
  bool has_network = false;
  for (const Node& surrogate : resolved.find("surrogates")->children) {
    if (const auto reservoir = number_in(surrogate, "reservoir")) {
      has_network = true;
      training_bytes += bytes_per_kept_point * std::min(points, *reservoir);
    } else {
      training_bytes +=
          footprints_to_project * std::max(0.0, survey.footprint.bytes - solver_library_bytes);
    }
    const auto steps = number_in(surrogate, "steps");
    training_seconds += steps ? *steps / steps_per_second : seconds_per_surrogate;
  }
  if (has_network) training_bytes += libtorch_bytes;
}

int ranks_per_case(const Study& study) {
  const Node resolved = parse_document(study.resolved(), study.source(), {});
  const Node* sweep = resolved.find("sweep");
  return sweep != nullptr ? static_cast<int>(number_in(*sweep, "ranks_per_case").value_or(1)) : 1;
}

double shared_bytes_of(const Study& study) {
  const auto* problem = dynamic_cast<const DistributedProblem*>(study.base().problem.get());
  return problem != nullptr ? problem->shared_bytes() : 0;
}

void require_memory_for_ranks(const Study& study, int leaders, double teams) {
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  const double each = rank_bytes(study);
  const double shared = shared_bytes_of(study);
  const auto cases = static_cast<double>(study.design().size());
  const double solving = std::min<double>(leaders, cases);
  if (solving == 1 || (each - shared) * solving + shared * std::min(teams, cases) <= memory) return;
  throw InputError(
      "{}: {} ranks on one machine need about {:.3g} GB each, but it has {:.3g} GB. Start at most "
      "{} on each machine{}.",
      study.source(), solving, each / 1e9, memory / 1e9,
      std::max(1, static_cast<int>(memory / each)),
      shared > 0 ? " that lead a case, as by raising sweep.ranks_per_case" : "");
}

}  // namespace fluxloop
