#pragma once

#include "fem/eddy_current/meshed_problem.h"

namespace fluxloop::eddy_current {

/// Declares `mesh`, `materials`, `terminals` and `sections` for a device from a Gmsh file.
[[nodiscard]] MeshedShape read_meshed_device(Section& study, Settings& settings);

/// Declares `applied_field`, as the sources of a device that has no others.
void read_applied_field(Section& excitation, const MeshedShape& shape, Settings& settings);

/// Declares the `conductivity` of a conductor.
[[nodiscard]] double read_conductivity(Section& material);
/// Accepts a `relative_permeability` of 1, and refuses any other with the reason.
void require_non_magnetic(Section& material);

/// Throws InputError if the study has no mesh.unit, and the device is implausible in metres.
void require_plausible_unit(const Section& study, const MeshedProblem& problem);

}  // namespace fluxloop::eddy_current
