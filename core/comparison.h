#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/prediction.h"
#include "core/table.h"

namespace fluxloop {

/// How well some values agree with their measurements.
struct Agreement {
  std::string name;
  std::vector<std::size_t> rows;
  double measured_peak = 0;  ///< In T. The errors are shares of this.
  double rms_error = 0;
  double peak_error = 0;
  std::optional<double> correlation;  ///< Pearson's; nothing if either side is constant.
  bool passed = false;
};

/// A model beside a measurement.
struct Comparison {
  Observations measured;      ///< Those rows that are compared, with times on the run's clock.
  std::vector<double> model;  ///< For each of them, in T.
  Regime regime = Regime::steady;
  std::vector<double> frequencies;
  bool along_time = false;  ///< Each group is a trace, and not a set of points.
  double time_offset = 0;
  std::vector<Agreement> groups;
  Agreement overall;  ///< It lists no rows, and passes if every group does.

  /// Fills in the errors and the verdict of each group, and `overall`. Throws InputError.
  void judge(const ValidationSettings& settings);
  /// The table comparison.csv.
  [[nodiscard]] Table table() const;
};

/// Picks the component, aligns the times, and judges each group. Throws InputError.
[[nodiscard]] Comparison compare(Observations observations, const Prediction& prediction,
                                 const ValidationSettings& settings);

}  // namespace fluxloop
