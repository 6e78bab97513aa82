#pragma once

#include <memory>
#include <string>

#include "core/settings.h"
#include "core/waveform.h"

namespace fluxloop {

/// A current that a study names: `factor` times the samples of a file.
struct CurrentSource {
  std::shared_ptr<const Waveform> samples;
  double factor = 1;
  std::string file;
  std::string note;  ///< What its user should know of how the file was read; mostly empty.
};

/// Declares `key` as a table's path, or as a map that also picks the columns and the factor.
[[nodiscard]] CurrentSource read_current(Section& section, const std::string& key);
/// Likewise for a pure number against time, which multiplies an applied field.
[[nodiscard]] CurrentSource read_multiplier(Section& section, const std::string& key);

/// Throws InputError, at `where`, if the samples miss more than one interval of the run.
void require_coverage(const CurrentSource& current, double end, const std::string& where);

}  // namespace fluxloop
