#include "core/units.h"

#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "core/error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

struct Unit {
  std::string_view si;
  std::string_view name;
  UnitSize size;
};

// Only the multiples that the field uses are listed, so that few differ in letter case alone.
constexpr auto units = std::to_array<Unit>({
    {"", "%", {1, 100}},
    {"m", "m", {}},
    {"m", "km", {1e3}},
    {"m", "cm", {1, 100}},
    {"m", "mm", {1, 1e3}},
    {"m", "um", {1, 1e6}},
    {"m", "in", {254, 1e4}},
    {"m", "ft", {3048, 1e4}},
    {"s", "s", {}},
    {"s", "ms", {1, 1e3}},
    {"s", "us", {1, 1e6}},
    {"s", "ns", {1, 1e9}},
    {"s", "ps", {1, 1e12}},
    {"A", "A", {}},
    {"A", "MA", {1e6}},
    {"A", "kA", {1e3}},
    {"A", "mA", {1, 1e3}},
    {"A", "uA", {1, 1e6}},
    {"V", "V", {}},
    {"V", "kV", {1e3}},
    {"V", "mV", {1, 1e3}},
    {"T", "T", {}},
    {"T", "mT", {1, 1e3}},
    {"T", "uT", {1, 1e6}},
    {"T", "nT", {1, 1e9}},
    {"T", "pT", {1, 1e12}},
    {"T", "G", {1, 1e4}},
    {"T", "kG", {1, 10}},
    {"T", "mG", {1, 1e7}},
    {"S", "S", {}},
    {"S", "MS", {1e6}},
    {"S", "kS", {1e3}},
    {"S", "mS", {1, 1e3}},
    {"ohm", "ohm", {}},
    {"ohm", "mohm", {1, 1e3}},
    {"ohm", "uohm", {1, 1e6}},
    {"ohm", "kohm", {1e3}},
    {"F", "F", {}},
    {"F", "mF", {1, 1e3}},
    {"F", "uF", {1, 1e6}},
    {"F", "nF", {1, 1e9}},
    {"H", "H", {}},
    {"H", "mH", {1, 1e3}},
    {"H", "uH", {1, 1e6}},
    {"H", "nH", {1, 1e9}},
    {"1", "1", {}},
    {"K", "K", {}},
    {"J", "J", {}},
    {"J", "kJ", {1e3}},
    {"kgK", "kgK", {}},
    {"kgK", "kg K", {}},
    {"kgK", "(kg K)", {}},
    {"kg", "kg", {}},
    {"kg", "g", {1, 1e3}},
    {"m3", "m3", {}},
    {"m3", "m^3", {}},
    {"m3", "cm3", {1, 1e6}},
    {"Hz", "Hz", {}},
    {"Hz", "kHz", {1e3}},
    {"Hz", "MHz", {1e6}},
    {"rad", "rad", {}},
    {"rad", "deg", {std::numbers::pi, 180}},
    {"rad", "\u00b0", {std::numbers::pi, 180}},
});

/// Words for prefixes and units, each before any that it contains.
constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\u00b5", "u"},   {"\u03bc", "u"},   {"micro", "u"},   {"milli", "m"},     {"nano", "n"},
    {"kilo", "k"},     {"mega", "M"},     {"seconds", "s"}, {"second", "s"},    {"secs", "s"},
    {"sec", "s"},      {"amperes", "A"},  {"ampere", "A"},  {"amps", "A"},      {"amp", "A"},
    {"volts", "V"},    {"volt", "V"},     {"teslas", "T"},  {"tesla", "T"},     {"gs", "G"},
    {"gauss", "G"},    {"metres", "m"},   {"meters", "m"},  {"degrees", "deg"}, {"ohms", "ohm"},
    {"\u03a9", "ohm"}, {"\u2126", "ohm"},
});

/// The units of this kind that are spelt so in any letter case, or only the one spelt exactly so.
std::vector<UnitSize> matches(std::string_view unit, std::string_view si_unit, bool prefer_exact) {
  std::string name(trim(unit));
  for (const auto& [word, symbol] : spellings) {
    if (const std::size_t at = lower_case(name).find(word); at != std::string::npos)
      name.replace(at, word.size(), symbol);
  }
  std::vector<UnitSize> found;
  for (const Unit& candidate : units) {
    if (candidate.si != si_unit) continue;
    if (prefer_exact && candidate.name == name) return {candidate.size};
    if (equal_ignoring_case(candidate.name, name)) found.push_back(candidate.size);
  }
  return found;
}

}  // namespace

std::optional<UnitSize> unit_size(std::string_view unit, std::string_view si_unit) {
  const std::size_t slash = unit.find('/');
  const std::size_t si_slash = si_unit.find('/');
  if ((slash == std::string_view::npos) != (si_slash == std::string_view::npos)) return {};
  const auto above = matches(unit.substr(0, slash), si_unit.substr(0, si_slash), true);
  if (above.size() != 1) return {};
  if (slash == std::string_view::npos) return above[0];
  const auto below = matches(unit.substr(slash + 1), si_unit.substr(si_slash + 1), true);
  if (below.size() != 1) return {};
  return UnitSize{above[0].numerator * below[0].denominator,
                  above[0].denominator * below[0].numerator};
}

std::optional<std::string_view> column_quantity(std::string_view unit) {
  for (const std::string_view si_unit : {"m", "s", "A", "V", "T", "Hz", "rad", "S/m"}) {
    if (unit_size(unit, si_unit) || depends_on_case(unit, si_unit)) return si_unit;
  }
  return std::nullopt;
}

bool depends_on_case(std::string_view unit, std::string_view si_unit) {
  return matches(unit, si_unit, false).size() > 1;
}

double parse_quantity(std::string_view text, std::string_view si_unit) {
  std::string_view rest = trim(text);
  const auto number = take_number(rest);
  if (!number || !std::isfinite(*number)) {
    throw InputError("\"{}\" is not a finite number. Write one such as 1.5 or 2e-3.", text);
  }
  if (rest.starts_with(',')) {
    throw InputError("\"{}\" has a comma. Write numbers with a decimal point and no grouping.",
                     text);
  }
  const std::string_view unit = trim(rest);
  const auto size = unit.empty() ? UnitSize{} : unit_size(unit, si_unit);
  if (!size && si_unit.empty()) {
    throw InputError("\"{}\" has a unit, but this is a pure number. Leave \"{}\" out.", text, unit);
  }
  if (!size) {
    throw InputError("\"{}\" is the wrong unit here. Use {} or a multiple of it.", unit, si_unit);
  }
  const double value = size->to_si(*number);
  if (!std::isfinite(value)) throw InputError("\"{}\" is too large.", text);
  return value;
}

}  // namespace fluxloop
