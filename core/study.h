#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/design.h"
#include "core/loop.h"
#include "core/problem.h"

namespace fluxloop {

class Study;
struct ValidationSettings;

/// One question to a field model.
struct Case {
  std::string physics;
  std::shared_ptr<const Problem> problem;
  std::shared_ptr<const Probes> probes;
  std::vector<Setting> settings;

  /// The setting under a dotted key, or null.
  [[nodiscard]] const Setting* find(std::string_view key) const;
  /// The value of a numeric setting that the case is known to have.
  [[nodiscard]] double number(std::string_view key) const;
};

/// Registered under the name that `surrogates.NAME.method` takes. The module of that name
/// evaluates its models, and the module NAME_training trains them.
struct SurrogateMethod {
  /// Refuses what cannot work in the study, of which the base case and the design have been read.
  std::function<std::any(Section&, const Study&)> read;
  /// Why it cannot be trained on the study's cases, and the mend, if it cannot. This may be empty.
  std::function<std::optional<std::string>(const Study&, const std::any& settings)> objection;
};

struct SurrogateSettings {
  std::string name;
  std::string method;
  std::any settings;  ///< What the method's `read` returned.
};

struct DatasetSettings {
  int points = 200;
  std::vector<double> box;   ///< x0, x1, y0, y1, z0, z1; or empty.
  std::vector<double> grid;  ///< Points along x, y and z; or empty.
  double held_out = 0.2;
  int seed = 1;
};

struct OutputSettings {
  bool probe_fields = false;
  bool paraview = false;
  int every = 1;
};

/// What holds across all the cases of a study, the base case and the corners of its ranges.
struct Survey {
  double finest_scale = 0;  ///< The smallest that any case has, which sets every mesh.
  Box box;                  ///< Where the fields are sampled.
  Footprint footprint;      ///< Of the largest solve.
  std::size_t frames = 0;   ///< The most that a case has.
  std::vector<std::vector<double>> values;  ///< Of the parameters, as [case][parameter].
  /// The cases in groups that share work, with the groups of one geometry together.
  std::vector<std::vector<std::size_t>> groups;
};

/// A study file, read and checked. Every fault in it is an InputError.
class Study {
 public:
  static constexpr double default_tolerance = 0.02;

  /// `overrides` are "dotted.key=VALUE".
  explicit Study(const std::filesystem::path& path, std::span<const std::string> overrides = {});
  /// If `manual` is given, it gets a row for each setting that the document brings into play.
  Study(Node document, InputFiles files, std::vector<ManualRow>* manual = nullptr);

  [[nodiscard]] const Case& base() const { return base_; }
  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] Case make_case(std::size_t index) const;
  /// The base case with other values, in SI, for some of its numbers.
  [[nodiscard]] Case vary(const std::map<std::string, double>& values) const;
  /// "case 3 (excitation.scale = 2)", for messages.
  [[nodiscard]] std::string describe_case(std::size_t index) const;
  /// Checks every case on first use.
  [[nodiscard]] const Survey& survey() const;

  [[nodiscard]] const DatasetSettings& dataset() const { return dataset_; }
  [[nodiscard]] const OutputSettings& output() const { return output_; }
  [[nodiscard]] const ValidationSettings& validation() const { return *validation_; }
  [[nodiscard]] const std::vector<SurrogateSettings>& surrogates() const { return surrogates_; }
  /// Why one of the surrogates cannot be trained on the sweep, if one cannot.
  [[nodiscard]] std::optional<std::string> objection_to_training() const;
  /// Null if there is none.
  [[nodiscard]] const Loop* loop() const { return loop_.get(); }
  [[nodiscard]] double tolerance() const { return tolerance_; }

  [[nodiscard]] const InputFiles& files() const { return files_; }
  [[nodiscard]] const std::string& source() const { return document_.place; }
  /// A study with the same meaning that spells out every default, in SI and with absolute paths.
  [[nodiscard]] const std::string& resolved() const { return resolved_; }
  /// The part of that which the base case depends on: its settings, the plugins and the loop.
  [[nodiscard]] Node resolved_case() const;

 private:
  void read_job(Section& top, Reading& reading);
  [[nodiscard]] Case case_with(const Design::Values& values) const;
  [[nodiscard]] Survey make_survey() const;

  Node document_;
  mutable InputFiles files_;
  Case base_;
  Design design_;
  DatasetSettings dataset_;
  OutputSettings output_;
  std::shared_ptr<const ValidationSettings> validation_;
  std::vector<SurrogateSettings> surrogates_;
  double tolerance_ = default_tolerance;
  std::shared_ptr<const Loop> loop_;
  std::string resolved_;
  mutable std::optional<Survey> survey_;
};

/// Registered by a solver's module under its physics' name.
struct SolverFactory {
  /// Its meshes resolve the finest scale, in m.
  std::function<std::unique_ptr<FieldModel>(double finest_scale)> make;
};

}  // namespace fluxloop
