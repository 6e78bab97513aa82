#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "app/commands.h"
#include "app/output_folder.h"
#include "core/progress.h"
#include "core/study.h"
#include "core/trainer.h"

namespace fluxloop {

using Json = nlohmann::ordered_json;

/// JSON as text. Bytes that are not UTF-8, which a user's names may hold, are replaced.
[[nodiscard]] std::string to_text(const Json& json, int indent);

/// What every command that writes results has: a study, an output folder and a summary.
class Job {
 public:
  /// Reads the study on every rank. Collective.
  Job(const World& world, const Arguments& arguments);

  [[nodiscard]] const Study& study() const { return *study_; }
  void replace_study(Study study) { *study_ = std::move(study); }
  /// Where to write a result. It is moved into the output folder by `finish`.
  [[nodiscard]] std::filesystem::path staged(const std::string& name) const;
  /// Where a result lies in the end.
  [[nodiscard]] std::filesystem::path final_path(const std::string& name) const {
    return out_ / name;
  }
  [[nodiscard]] Json& summary() { return summary_; }

  /// Takes the output folder, unless one of the `results` would replace an input. For rank 0.
  void open_output(std::span<const std::string> results);
  /// Solves every case into the staged dataset, and notes it in the summary. Collective.
  void sweep(const std::function<void(std::size_t, const Snapshots&)>& sink);
  /// Adds the resolved study and the summary, and moves all results into place. For rank 0.
  void finish();

 private:
  const World* world_;
  Stopwatch watch_;
  std::filesystem::path out_;
  std::unique_ptr<Study> study_;
  std::unique_ptr<OutputFolder> folder_;
  Json summary_;
};

inline constexpr const char* dataset_name = "dataset.h5";

}  // namespace fluxloop
