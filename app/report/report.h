#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "app/job.h"
#include "app/report/assessment.h"
#include "core/trainer.h"

namespace fluxloop {

struct TestedModel {
  std::string name;
  LearningCurve curve;
  Assessment assessment;
};

/// Writes one page that needs no other file and no network.
void write_report(const std::filesystem::path& path, const Study& study, const Json& summary,
                  const GridAxes& section, std::span<const TestedModel> models);

}  // namespace fluxloop
