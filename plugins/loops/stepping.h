#pragma once

#include "core/loop.h"
#include "core/study.h"

namespace fluxloop::loops {

/// What stepping in time may add to the error of a loop's results over the whole run, as a share
/// of each one's peak.
inline constexpr double time_accuracy = 1e-3;

/// Refuses a base case that has no time.
void require_transient(const Section& top, const Case& base);
/// Also one that does not start from rest.
void require_steppable(const Section& top, const Case& base);

/// A stepper for the base case, with the accounts that every loop in time keeps.
class SteppedRun {
 public:
  /// Throws RunError if the model cannot step.
  SteppedRun(const Study& study, FieldModel& model);

  [[nodiscard]] Stepper& stepper() const { return *stepper_; }
  /// Adds a row at the next output time, with the values of the loop's own columns.
  void record(std::span<const double> own = {});
  /// The table of the loop, and that of the probes if there are any.
  [[nodiscard]] std::vector<Table> tables(std::span<const std::string> own_columns = {}) const;

  /// Ends the run, and returns its warnings.
  [[nodiscard]] std::vector<std::string> conclude() const;

 private:
  double tolerance_;
  const Case* job_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<std::vector<double>> columns_;
  std::vector<double> flux_;  ///< [probe][frame][component]
};

}  // namespace fluxloop::loops
