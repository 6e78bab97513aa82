#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/measured_columns.h"
#include "core/study.h"

namespace fluxloop {

/// How a problem's frames are to be understood.
enum class Regime { transient, harmonic, steady };
[[nodiscard]] Regime regime_of(const Problem& problem);

/// In the place of a phase, for an amplitude.
inline constexpr double at_crest = INFINITY;

/// One measured number.
struct Observation {
  double value = 0;  ///< In T.
  /// On the instrument's clock, in s. In a harmonic problem it is the phase omega t, in rad.
  double time = 0;
  std::uint32_t site = 0;
  std::uint32_t frequency = 0;  ///< Among the problem's.
  Component component = Component::unnamed;
};

/// A measurement of B, tied to the points and frequencies of a case.
struct Observations {
  std::string source;
  Probes sites;  ///< Each place once.
  std::vector<Observation> rows;
  bool induced = false;  ///< They lack the applied field.
  std::vector<std::string> warnings;
};

/// Reads a trace, a table of points or one of phasors. Throws InputError if it does not say what
/// was measured, where and when, and the settings do not either.
[[nodiscard]] Observations read_observations(TableReader table, const Case& job,
                                             const ValidationSettings& settings);

}  // namespace fluxloop
