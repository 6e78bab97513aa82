#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "app/provenance.h"

namespace fluxloop {

class Study;

inline constexpr const char* report_name = "report.html";

/// Where the model of this name lies in an output folder.
[[nodiscard]] std::string path_of_model(const std::string& name);

/// The dataset and the models that a job is going to write. Models come with a report.
struct Products {
  std::string fingerprint;                   ///< Of their study, or of their measurement.
  const Study* swept = nullptr;              ///< Null if the job writes no dataset.
  std::map<std::string, Provenance> models;  ///< By their paths in the folder.
};

/// Whether the file is the report of a training or a fit, or cannot be told not to be.
[[nodiscard]] bool is_report_of_models(const std::filesystem::path& path);

/// Moves files of an output folder into a new folder under its earlier/, and tells of that.
void set_aside(const std::filesystem::path& out, const std::set<std::string>& names);

/// The dataset, models and report in an output folder, as a job that writes others finds them. The
/// folder holds those of one study at a time. The job must have its lock.
class EarlierResults {
 public:
  /// Throws InputError if the products would displace any, unless the user has asked to overwrite.
  EarlierResults(std::filesystem::path out, const Products& products, bool overwrite);

  /// Sets aside whatever the staged products would not belong with, or would replace unasked.
  void make_way() const;

 private:
  /// What the folder's dataset is to the job.
  enum class Kinship { absent, same_study, loses_cases, foreign };

  [[nodiscard]] Kinship judge_dataset(const Products& products);
  /// Returns the models that stay, or are made again as they are.
  [[nodiscard]] std::set<std::string> judge_models(const Products& products, Kinship dataset);
  void judge_report(const Products& products, const std::set<std::string>& lasting);
  /// Notes a file that only --overwrite may displace.
  void object(const std::string& name, const std::string& reason);

  std::filesystem::path out_;
  std::map<std::string, std::string> objections_;  ///< By file.
  std::set<std::string> superseded_;               ///< These are set aside without asking.
};

}  // namespace fluxloop
