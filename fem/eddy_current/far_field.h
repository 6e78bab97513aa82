#pragma once

#include "fem/eddy_current/mode_fields.h"

namespace fluxloop::eddy_current {

enum class FarField { vector_potential, flux_density };

/// Sums a field of each mode from the currents in a built-in device and in its images, by Biot and
/// Savart's law in open space. The `chosen` points, which lie off the blocks, get their three
/// columns of `out`.
void put_far_field(const NodalModes& modes, FarField field, std::span<const Point> points,
                   std::span<const Eigen::Index> chosen, Eigen::MatrixXd& out);

}  // namespace fluxloop::eddy_current
