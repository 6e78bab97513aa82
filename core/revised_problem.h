#pragma once

#include <string>
#include <vector>

namespace fluxloop {

/// A problem that means something else than it did in the first revision of the physics, whose
/// datasets and models still open.
class RevisedProblem {
 public:
  virtual ~RevisedProblem() = default;

  /// The keys that had another default then.
  [[nodiscard]] virtual std::vector<std::string> former_defaults() const { return {}; }
  /// About the share of its field that the equations left out then.
  [[nodiscard]] virtual double error_of_first_revision() const { return 0; }
};

}  // namespace fluxloop
