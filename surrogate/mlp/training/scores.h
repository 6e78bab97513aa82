#pragma once

#include <map>
#include <span>
#include <string>

#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/error_table.h"
#include "surrogate/mlp/error_trees.h"
#include "surrogate/mlp/network.h"

namespace fluxloop::mlp {

// These take labelled points as rows in the network's `SampleLayout`.

/// The relative L2 error of what the network gives, at up to `most` of the points; NaN if none.
[[nodiscard]] double output_error(const Network& network, std::span<const float> samples,
                                  std::size_t most);

/// Likewise of B.
[[nodiscard]] double flux_error(const Encoding& encoding, const Network& network,
                                std::span<const float> samples, std::size_t most);

/// The mean of each trained component on the positive side of the mirrors, and the spread about it.
struct TargetRange {
  /// The mean and the standard deviation, or else the middle and half of the range.
  TargetRange(const Network& network, std::span<const float> samples, bool standard);

  Vector3 centre{};
  double spread = 0;
};

/// How a network does at each of the points.
class Scores {
 public:
  Scores(const Encoding& encoding, const Network& network, std::span<const float> samples);

  [[nodiscard]] HeldOutErrors error_tables() const;
  [[nodiscard]] ErrorTrees error_trees() const;
  /// The mean of the squared errors over those that the trees expect; infinite with no points.
  [[nodiscard]] double excess_over(const ErrorTrees& trees) const;
  /// MSE, MAPE and R^2 of the output and the mean error of B, for a strength that is the same in
  /// every case.
  [[nodiscard]] std::map<std::string, double> figures() const { return figures_; }

 private:
  std::vector<double> magnitudes_;
  std::vector<double> edge_distances_;
  std::vector<double> squared_errors_;
  std::vector<float> features_;          ///< Those of the trees, as [point][feature].
  std::vector<double> weighted_errors_;  ///< The squared errors for a weight of one.
  std::map<std::string, double> figures_;
};

}  // namespace fluxloop::mlp
