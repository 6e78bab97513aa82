#pragma once

#include <filesystem>
#include <map>

#include "plugins/guarded_model.h"
#include "plugins/runtime/remote_solver.h"

namespace fluxloop::runtime {

/// A stored model with the study that it carries, which the caller changes and asks. It is for one
/// thread at a time.
class Session {
 public:
  explicit Session(const std::filesystem::path& path);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  void set(const std::string& key, double value);
  void set_yaml(const std::string& key, const std::string& value);
  void set_waveform(std::span<const double> times, std::span<const double> currents);

  [[nodiscard]] std::span<const double> times();
  /// Fills `flux`, which has just the room for it, and returns its error estimate.
  [[nodiscard]] double evaluate(std::vector<Point> points, std::span<double> flux);
  void start(std::vector<Point> points, double expected_current);
  /// These throw InputError before the first start.
  [[nodiscard]] Stepper& stepper() const;
  [[nodiscard]] std::size_t region(std::string_view name) const;
  void set_conductivity(std::string_view name, double conductivity);

  /// Throws InputError for a fit to a measurement, which has no solver behind it.
  [[nodiscard]] GuardedModel& guard();
  void save(const std::filesystem::path& path);
  /// For the child of a fork, which starts a solver's process of its own when it needs one.
  void leave_solver_to_parent() { process_.disown(); }

 private:
  [[nodiscard]] std::unique_ptr<FieldModel> solver_for(const Case& job, double finest_scale);
  /// The files that a value names are read from the disk, though the model has copies of them.
  void drop_copies_named_in(const Node& value);
  /// The case as it is now set.
  [[nodiscard]] Case& job();
  [[nodiscard]] const Case& job_at(std::vector<Point> points);
  [[nodiscard]] double evaluate_fit(std::span<const Point> points, std::span<double> flux) const;

  std::string source_;
  StoredStudy stored_;
  Node document_;
  bool document_changed_ = false;
  std::map<std::string, double> numbers_;  ///< Changes that the document has yet to take.
  std::optional<Study> study_;
  std::shared_ptr<RemoteStudy> remote_study_;
  SolverProcess process_;
  std::optional<GuardedModel> guard_;
  std::optional<Case> job_;
  std::unique_ptr<FieldModel> fit_;
  double fit_tolerance_ = Study::default_tolerance;
  std::unique_ptr<Stepper> stepper_;
  std::vector<std::string> regions_;  ///< Of the case that is stepped.
};

}  // namespace fluxloop::runtime
