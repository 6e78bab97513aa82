#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/model_file.h"
#include "core/study.h"

namespace fluxloop {

/// Who answered a case, and why.
struct Verdict {
  std::string answered_by = "fem";
  std::optional<double> error_estimate;  ///< Of the surrogate's answer.
  std::string hand_over;                 ///< Why the surrogate did not answer.
  std::optional<Box> region;             ///< Where the surrogate's answer holds.
  bool measured = false;  ///< The answer is a fit to a measurement, whatever the case's settings.
};

/// A surrogate that answers only what it was trained for and expects to get right at the case's
/// probes. Anything else goes to the solver, which is loaded no sooner.
class GuardedModel final : public FieldModel {
 public:
  /// The study must outlive this.
  GuardedModel(const Study& study, const ModelFile& model);

  [[nodiscard]] std::unique_ptr<Solution> solve(const Case& job) override;
  /// On the case that was solved last.
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  const Study* study_;
  std::string name_;
  Scope scope_;
  std::unique_ptr<FieldModel> surrogate_;
  std::unique_ptr<FieldModel> solver_;
  Verdict verdict_;
};

}  // namespace fluxloop
