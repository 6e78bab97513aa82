#pragma once

#include <memory>
#include <optional>

#include "app/results.h"
#include "app/termination.h"
#include "core/distributed.h"
#include "core/study.h"
#include "parallel/team.h"
#include "plugins/guarded_model.h"

namespace fluxloop {

/// The results of a command on a study.
class Job : public Results {
 public:
  /// Reads the study on rank 0. Collective.
  Job(const World& world, const Arguments& arguments);

  /// Runs `work` on rank 0, whose solvers all the ranks serve. Collective.
  void in_one_team(const std::function<void()>& work);
  /// The study's solver, with this rank's team if it has one.
  [[nodiscard]] std::unique_ptr<FieldModel> make_solver() const;
  /// Opens a model, and adopts the defaults under which it was made.
  [[nodiscard]] ModelFile open_model(const std::filesystem::path& path);
  /// The model in this file under its guard, which hands over to that team; null for an empty path.
  [[nodiscard]] std::unique_ptr<GuardedModel> make_guard(const std::filesystem::path& model);
  /// Gives the study the defaults under which the file `source` was made, where today's are others,
  /// and says so. Cases that were taken from the study before are then outdated.
  void adopt_former_defaults(const StoredStudy& stored, const std::filesystem::path& source);

  [[nodiscard]] const Study& study() const { return *study_; }
  void replace_study(Study study) { *study_ = std::move(study); }

  /// Takes the output folder, and gives the base case's warnings. For rank 0.
  void open_output(std::span<const std::string> names);
  /// From now on SIGTERM ends this rank cleanly. Rank 0 must have the output folder.
  void heed_sigterm(bool trains);
  /// Moves the results into place. For rank 0.
  void finish();

 protected:
  static constexpr const char* carry_on =
      "The finished work is kept, and the same command carries on.";

  [[nodiscard]] const World& world() const { return *world_; }
  /// Makes teams of this size, and runs `work` on their leaders. Collective.
  void in_teams(int size, const std::function<void(const World& leaders, const Team&)>& work);
  /// On a rank that has not read it yet.
  void read_study();
  /// Of a solve, those that this rank's team keeps on other machines.
  [[nodiscard]] double bytes_elsewhere() const;

 private:
  [[nodiscard]] std::unique_ptr<FieldModel> shared(std::unique_ptr<FieldModel> solver) const;

  const World* world_;
  const Arguments* arguments_;
  Team* team_ = nullptr;
  double team_share_here_ = 1;  ///< Of its ranks, on this machine.
  std::unique_ptr<Study> study_;
  std::optional<Termination> termination_;
};

}  // namespace fluxloop
