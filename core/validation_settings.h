#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/column_choice.h"

namespace fluxloop {

/// How `validate` reads a measurement, and what it makes of the model's field before comparing.
struct ValidationSettings {
  ColumnChoice columns{{"validation.columns", "T", "a flux density", "time_s,Bz_T"}};
  std::string probe;
  std::string component = "auto";
  std::string field = "auto";
  double instant = 0;  ///< Zero if it is not given.
  double time_offset = 0;
  bool fit_offset = false;
  std::vector<double> window;  ///< Two times on the run's clock, or none.
  double factor = 1;
  double passing_time = 0;
  double tolerance = 0.05;
  double peak_tolerance = 0;  ///< Zero for no limit.
};

/// Declares the section `validation`.
[[nodiscard]] std::shared_ptr<const ValidationSettings> read_validation(Section& study);

}  // namespace fluxloop
