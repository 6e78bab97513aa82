#pragma once

#include "core/study.h"
#include "plugins/runtime/solver_process.h"

namespace fluxloop::runtime {

/// A copy of a study, from which the solver's process makes that study's cases again.
class RemoteStudy;
[[nodiscard]] std::shared_ptr<RemoteStudy> remote_copy(const Study& study);

/// The same case of that study, in a form that a remote solver takes. Its copies keep that form,
/// and may have other probes.
[[nodiscard]] Case remote_case(Case job, std::shared_ptr<RemoteStudy> study);

/// As `make_solver`, but in the other process, which must outlive it.
[[nodiscard]] std::unique_ptr<FieldModel> make_remote_solver(SolverProcess& process,
                                                             const Case& job, double finest_scale);

}  // namespace fluxloop::runtime
