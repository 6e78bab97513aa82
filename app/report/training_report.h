#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/report/assessment.h"
#include "app/results.h"

namespace fluxloop {

struct TestedModel {
  std::string name;

  Assessment assessment;
};

void write_training_report(const std::filesystem::path& path, const Study& study,
                           const Json& summary, const GridAxes& section,
                           std::span<const TestedModel> models);

}  // namespace fluxloop
