#pragma once

#include <filesystem>
#include <span>

#include "app/extrapolation_input.h"
#include "app/results.h"

namespace fluxloop {

/// The fields are in T, as [point][component].
struct FittedFields {
  std::vector<double> at_probes;
  std::vector<double> predicted;
  std::vector<double> deviations;
};

void write_signature_report(const std::filesystem::path& path, const ExtrapolationInput& input,
                            const Json& summary, const FittedFields& fields);

}  // namespace fluxloop
