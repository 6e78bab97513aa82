#pragma once

#include <array>
#include <boost/crc.hpp>
#include <string>
#include <string_view>

namespace fluxloop::fmu {

/// The value references of the real variables. The conductors' conductivities follow them, then
/// their Joule powers, and then B at the probes.
enum Variable : unsigned {
  tolerance,
  expected_current,
  current_input,
  voltage_input,
  current,
  voltage,
  magnetic_energy,
  joule_power,
  error_estimate,
  first_conductivity,
};

struct LogCategory {
  std::string_view name;
  const char* description;
};

/// A unit may log only in the categories that its description declares.
enum Category : std::size_t { errors, discards, steps, all };
inline constexpr std::array<LogCategory, 4> log_categories{
    {{"logStatusError", "Why a call failed. This is logged even without debug logging."},
     {"logStatusDiscard", "Why a call was discarded."},
     {"logSteps", "The current, the voltage and the error estimate after each step."},
     {"logAll", "All of those."}}};

/// The resource that holds the packed `SteppingData` and then the two parameters, as doubles.
inline constexpr const char* resource_name = "model.bin";

/// The unit's identifier is its resource's checksum, so the two cannot be mixed up or damaged.
[[nodiscard]] inline std::string guid_of(std::string_view resource) {
  boost::crc_32_type checksum;
  checksum.process_bytes(resource.data(), resource.size());
  return "fluxloop-" + std::to_string(checksum.checksum());
}

}  // namespace fluxloop::fmu
