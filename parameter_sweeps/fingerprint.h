#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "parameter_sweeps/record.h"

namespace fluxloop {

// A record depends on its study's fingerprint and its case's key, and on nothing else. So one may
// stand for another if both agree, wherever the case lies in the design.

/// A hash that is the same on every machine.
[[nodiscard]] std::uint64_t digest(std::string_view text);

/// Of a case's values, in SI. The order of the parameters plays no part.
[[nodiscard]] std::uint64_t case_key(std::span<const Parameter> parameters,
                                     std::span<const double> values);
[[nodiscard]] std::uint64_t case_key(const Study& study, std::size_t index);
/// Of all the cases' values, in their order.
[[nodiscard]] std::uint64_t design_key(const Study& study);

/// Sorted lines of "name = value": the settings that are not swept, the content of the files that
/// they name, and what the sweep as a whole decides.
[[nodiscard]] std::string fingerprint(const Study& study, const Recorder& recorder);

/// Such lines of the settings of one of the study's surrogates.
[[nodiscard]] std::string surrogate_fingerprint(const Study& study, std::size_t index);

/// The names of a few lines in which two fingerprints differ.
[[nodiscard]] std::string differences(std::string_view one, std::string_view other);

}  // namespace fluxloop
