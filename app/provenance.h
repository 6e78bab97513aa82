#pragma once

#include <filesystem>
#include <string>

namespace fluxloop {

/// What a model was made from. Its file keeps this, so that a later job can tell whether it would
/// make the same model. All is empty for a model that has no such record.
struct Provenance {
  std::string fingerprint;  ///< Of the study, or of the measurement.
  std::string settings;     ///< The model's own, as lines of "name = value".
  std::string cases;        ///< A digest of the cases of that study which it learned from.

  bool operator==(const Provenance&) const = default;
};

/// Throws InputError if the file cannot be read as a model.
[[nodiscard]] Provenance read_provenance(const std::filesystem::path& model);

/// Adds the record to a model that has just been written and closed.
void write_provenance(const std::filesystem::path& model, const Provenance& provenance);

}  // namespace fluxloop
