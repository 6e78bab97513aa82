#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/document.h"
#include "core/settings.h"

namespace fluxloop {

/// A setting that a sweep varies.
struct Parameter {
  std::string key;
  std::string unit;
  Role role = Role::none;
};

[[nodiscard]] std::vector<std::string> keys_of(std::span<const Parameter> parameters);

/// The values that one parameter runs through.
struct Axis {
  Parameter parameter;
  std::string place;           ///< Where it is given, for messages.
  std::vector<double> values;  ///< In SI.
  std::vector<Node> written;   ///< The same as they were typed, if they were.
  std::vector<double> ends;    ///< Of the range from which the values are drawn, if they are.
  std::size_t stride = 1;      ///< The cases from one value to the next.
};

/// The cases of a sweep: every combination of the rows of its table, its samples and the values of
/// its grid, the last running fastest. Without parameters it has the base case alone.
class Design {
 public:
  static constexpr std::size_t max_cases = 1'000'000;
  /// A value for each parameter, under its key.
  using Values = std::vector<Node>;

  Design() = default;
  /// Reads the `sweep` section. `base` holds the settings that can be swept.
  Design(Section& sweep, std::span<const Setting> base);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Values values(std::size_t index) const;
  /// The first case, moved to corners of the ranges that are sampled. They bound the samples,
  /// however many are drawn.
  [[nodiscard]] std::vector<Values> corners() const;
  /// It leaves the cases as they are, and is for whoever runs them.
  [[nodiscard]] int ranks_per_case() const { return ranks_per_case_; }
  /// Of cases that may not be meant.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// Combines each case so far with each row of axes that advance together.
  void cross(std::vector<Axis> axes);

  std::vector<Parameter> parameters_;
  std::vector<Axis> axes_;
  std::size_t size_ = 1;
  int ranks_per_case_ = 1;
  std::vector<std::string> warnings_;
};

}  // namespace fluxloop
