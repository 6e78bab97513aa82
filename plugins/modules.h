#pragma once

#include <memory>

#include "core/model_file.h"
#include "core/signature_fit.h"
#include "core/study.h"
#include "core/trainer.h"
#include "plugins/fmu/export.h"

namespace fluxloop {

// Each of these loads the module that it needs on first use, and throws RunError if that is not
// installed. Modules stay loaded.

[[nodiscard]] std::unique_ptr<FieldModel> make_solver(const Study& study);
/// For a case of the study called `source`, on a mesh for this finest scale. A team may keep some
/// bytes of the case's footprint on other machines.
[[nodiscard]] std::unique_ptr<FieldModel> make_solver(const std::string& source, const Case& job,
                                                      double finest_scale,
                                                      double bytes_elsewhere = 0);
/// Likewise for all of a study's cases.
[[nodiscard]] std::unique_ptr<FieldModel> make_solver(const Study& study, double bytes_elsewhere);
/// For the other ranks of such a team.
void load_physics(const std::string& physics);
/// False if the physics is a plugin's, or its solver is not installed.
[[nodiscard]] bool has_solver_module(const std::string& physics);
/// From the group in which it was saved.
[[nodiscard]] std::unique_ptr<ReducedModel> load_reduced(const std::string& physics,
                                                         const hdf5::Object& group);
[[nodiscard]] std::unique_ptr<FieldModel> make_surrogate(const ModelFile& model);
[[nodiscard]] std::unique_ptr<Trainer> make_trainer(const Study& study,
                                                    const SurrogateSettings& surrogate,
                                                    const std::vector<bool>& held_out);

[[nodiscard]] const FmuWriter& fmu_writer();
[[nodiscard]] const SignatureTools& signature_tools();
/// For a registered `SignatureMethod`.
[[nodiscard]] const SignatureFitter& signature_fitter(const std::string& method);

/// Throws InputError if one solve of the study would not fit in this machine's memory, but for so
/// many bytes.
void require_memory(const Study& study, double bytes_elsewhere);

}  // namespace fluxloop
