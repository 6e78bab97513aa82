#pragma once

#include <string>
#include <vector>

#include "app/commands.h"
#include "core/signature_fit.h"

namespace fluxloop {

/// All that `extrapolate` was given, read and checked. Every fault in it is an InputError.
struct ExtrapolationInput {
  explicit ExtrapolationInput(const Arguments& arguments);

  InputFiles files;
  std::string method;
  FitRequest request;
  std::vector<Point> points;
  std::string resolved;
  std::vector<std::string> warnings;
};

/// Declares the settings that `--set` can give to `extrapolate` with this method.
void read_fit_settings(Section& top, const std::string& method, FitRequest& request);

}  // namespace fluxloop
