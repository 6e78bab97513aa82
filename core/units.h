#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace fluxloop {

/// The size of a unit in SI. It is kept as a fraction so that 6 mm is exactly 0.006.
struct UnitSize {
  double numerator = 1;
  double denominator = 1;

  [[nodiscard]] double to_si(double value) const { return value * numerator / denominator; }
};

/// The size of `unit` in `si_unit`, such as "mm" in "m" or "MS/m" in "S/m"; nothing if it measures
/// something else. Letter case is free wherever it cannot change the meaning.
[[nodiscard]] std::optional<UnitSize> unit_size(std::string_view unit, std::string_view si_unit);

/// The SI unit of the quantity that a column in `unit` holds, such as "T" for "mT"; or nothing.
[[nodiscard]] std::optional<std::string_view> column_quantity(std::string_view unit);

/// Whether the unit would be another with other letter case, as mA and MA are.
[[nodiscard]] bool depends_on_case(std::string_view unit, std::string_view si_unit);

/// The SI value of a finite number that a unit may follow. An empty `si_unit` stands for a pure
/// number, which may be given in %. Throws InputError with a message that lacks the place.
[[nodiscard]] double parse_quantity(std::string_view text, std::string_view si_unit);

}  // namespace fluxloop
