#pragma once

#include <filesystem>

#include "core/study.h"

namespace fluxloop {

inline constexpr const char* paraview_index = "fields.pvd";
inline constexpr const char* paraview_frames = "fields";

/// Writes the base case's fields within `box` as a time series of VTK rectilinear grids. They are
/// given at the cells' centres, and the cells follow the interfaces, so J stays sharp there.
void write_paraview(const std::filesystem::path& folder, const Study& study,
                    const Solution& solution, const Box& box);

}  // namespace fluxloop
