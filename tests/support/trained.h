#pragma once

#include <gtest/gtest.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop::test {

/// A folder with the examples, and in `out` the models that `run` makes of one of them.
class Trained : public Workspace {
 public:
  Trained(const std::string& example, const std::string& options) {
    EXPECT_EQ(shell(fmt::format("cp -r '{}'/. .", source("examples").string())).status, 0);
    const Outcome outcome = run(fmt::format("run {}.yaml {}", example, options));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
  }

  [[nodiscard]] std::filesystem::path model(const std::string& name = "reduced") const {
    return *this / ("out/models/" + name + ".h5");
  }
};

/// The cross-section, whose solver is quick enough to check many answers.
inline const Trained& trained_section() {
  static const Trained trained(
      "rail_section",
      "--set dataset.points=20 --set 'surrogates={reduced: {}, mlp: {steps: 1500}}'");
  return trained;
}

}  // namespace fluxloop::test
