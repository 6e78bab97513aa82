#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/validation_settings.h"

namespace fluxloop {

enum class Component : std::uint8_t { x, y, z, magnitude, unnamed };
inline constexpr std::array<std::string_view, 4> component_names{"Bx", "By", "Bz", "magnitude"};

/// A column of B, and what its name says of it: "Bz", "z", "induced_By" or "Bx_re".
struct MeasuredColumn {
  std::size_t index = 0;
  UnitSize unit;
  Component component = Component::unnamed;
  std::optional<double> phase;  ///< At which a phasor has this part of it as its value, in rad.
  double crest = 0;  ///< The amplitude over its values, if they are amplitudes or RMS values.
  bool induced = false;
  bool plain = true;  ///< Its name says nothing else, as "Bz_std" does.
};

/// The columns that the settings ask for, which are not that of the `times`. Throws InputError,
/// with the setting to add, if that is open. What the user should know goes to `warnings`.
[[nodiscard]] std::vector<MeasuredColumn> measured_columns(const TableReader& table,
                                                           const ValidationSettings& settings,
                                                           std::optional<std::size_t> times,
                                                           std::vector<std::string>& warnings);

}  // namespace fluxloop
