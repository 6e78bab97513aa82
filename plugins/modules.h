#pragma once

#include <memory>

#include "core/model_file.h"
#include "core/signature_fit.h"
#include "core/study.h"
#include "core/trainer.h"

namespace fluxloop {

// Each of these loads the module that it needs on first use, and throws RunError if that is not
// installed. Modules stay loaded.

[[nodiscard]] std::unique_ptr<FieldModel> make_solver(const Study& study);
[[nodiscard]] std::unique_ptr<FieldModel> make_surrogate(const ModelFile& model);
[[nodiscard]] std::unique_ptr<Trainer> make_trainer(const Study& study,
                                                    const SurrogateSettings& surrogate,
                                                    const std::vector<bool>& held_out);

[[nodiscard]] const SignatureTools& signature_tools();
/// For a registered `SignatureMethod`.
[[nodiscard]] const SignatureFitter& signature_fitter(const std::string& method);

/// Throws InputError if one solve of the study would not fit in this machine's memory.
void require_memory(const Study& study);

}  // namespace fluxloop
