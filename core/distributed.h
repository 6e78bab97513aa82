#pragma once

namespace fluxloop {

class Team;

/// A solver that can spread its mesh and its matrices over a team of ranks.
class DistributedSolver {
 public:
  virtual ~DistributedSolver() = default;

  /// For the leader of several ranks, before the first solve. The team must outlive the solver and
  /// its solutions.
  virtual void share_with(Team& team) = 0;
  /// The most that a solve for the field has taken; zero if it factorises.
  [[nodiscard]] virtual int most_iterations() const = 0;
};

/// A problem whose solver is such.
class DistributedProblem {
 public:
  virtual ~DistributedProblem() = default;

  /// The bytes of its footprint that a team shares evenly. The rest stay on the leader.
  [[nodiscard]] virtual double shared_bytes() const = 0;
};

}  // namespace fluxloop
