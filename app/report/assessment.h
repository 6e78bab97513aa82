#pragma once

#include <string>
#include <vector>

#include "core/study.h"
#include "parameter_sweeps/dataset.h"

namespace fluxloop {

/// How a model does on a dataset's held-out cases.
struct Assessment {
  struct CaseErrors {
    std::size_t index = 0;
    double field_error = 0;  ///< The relative L2 error of B over the case's snapshots.
    double probe_error = 0;  ///< The worst probe's largest error, over its own peak.
    double estimate =
        0;  ///< What the model expects of that field error; infinite if it cannot tell.
  };

  /// B by finite elements and by the model, laid out alike.
  struct Pair {
    std::vector<double> fem;
    std::vector<double> model;
  };

  std::vector<CaseErrors> cases;  ///< The worst field error first.
  double worst_probe_error = 0;
  double answer_seconds = 0;  ///< For one case's probes.

  // Of the worst case:
  std::vector<double> times;
  std::vector<std::string> probe_names;
  std::vector<Pair> histories;  ///< For each probe, as [frame][component].
  double section_time = 0;
  Pair section;  ///< As [x][y][component].
  std::vector<int> section_regions;
};

[[nodiscard]] Assessment assess(const Study& study, const Dataset& dataset, FieldModel& model);

}  // namespace fluxloop
