#pragma once

#include <gtest/gtest.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop::test {

/// A folder with a mesh that Gmsh makes of one of the tests' geometries, and studies of it.
class Meshed : public Workspace {
 public:
  explicit Meshed(const std::string& geometry, const std::string& options = "") {
    const Outcome outcome = shell(fmt::format(
        "gmsh -3 '{}' -o m.msh {}", source("tests/data/" + geometry + ".geo").string(), options));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
  }

  /// `mesh` holds further settings of that section.
  [[nodiscard]] std::string study(const std::string& mesh, const std::string& rest) const {
    return write(
        "s.yaml",
        fmt::format("physics: eddy_current\nmesh: {{file: m.msh, unit: mm, {}}}\n{}", mesh, rest));
  }
};

}  // namespace fluxloop::test
