#pragma once

#include <filesystem>
#include <functional>

#include "core/reduced_model.h"
#include "core/study.h"

namespace fluxloop {

/// Registered as "fmu" by the module fmu_export.
struct FmuWriter {
  /// Writes an FMI 2.0 unit for co-simulation, with the study's probes, conductivities and
  /// tolerance.
  std::function<void(const std::filesystem::path&, const std::string& name, const Study&,
                     const SteppingData&)>
      write;
};

}  // namespace fluxloop
