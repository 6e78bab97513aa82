#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

#include "app/commands.h"
#include "app/earlier_results.h"
#include "app/output_folder.h"
#include "core/input_files.h"
#include "core/progress.h"

namespace fluxloop {

using Json = nlohmann::ordered_json;

/// JSON as text. Bytes that are not UTF-8, which a user's names may hold, are replaced.
[[nodiscard]] std::string to_text(const Json& json, int indent);

/// What every command that writes results has: an output folder and a summary.
class Results {
 public:
  Results(const World& world, const Arguments& arguments);

  /// Where to write a result. It is moved into the output folder by `commit`.
  [[nodiscard]] std::filesystem::path staged(const std::string& name) const;
  /// Where a result lies in the end.
  [[nodiscard]] std::filesystem::path final_path(const std::string& name) const {
    return out_ / name;
  }
  [[nodiscard]] Json& summary() { return summary_; }
  /// Whether the user has asked to displace the finished work of other jobs.
  [[nodiscard]] bool overwrites() const { return overwrite_; }
  /// Where the staged report.html goes. That of a loop or a validation leaves the report of the
  /// folder's models in place.
  [[nodiscard]] std::filesystem::path report_path() const { return out_ / report_name_; }
  /// Tells it, and notes it in the summary.
  void warn(const std::string& warning);

  /// Throws InputError if a result of this name would replace an input.
  void require_no_input(const InputFiles& inputs, const std::string& name) const;
  /// Takes the output folder, unless one of the `names` would replace an input. For rank 0.
  void open(const InputFiles& inputs, std::span<const std::string> names);
  /// Announces the dataset and models that the job will stage, once it has the folder. Throws
  /// InputError if they would displace finished work unasked. For rank 0.
  void announce(Products products);
  /// Adds the resolved settings and the summary, and moves all results into place. For rank 0.
  void commit(const std::string& resolved);

 private:
  Stopwatch watch_;
  std::filesystem::path out_;
  bool overwrite_;
  std::string command_;
  std::string report_name_ = report_name;
  std::unique_ptr<OutputFolder> folder_;
  Products products_;
  std::optional<EarlierResults> earlier_;
  Json summary_;
};

}  // namespace fluxloop
