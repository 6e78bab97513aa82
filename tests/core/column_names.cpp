#include <gmock/gmock.h>

#include "core/error.h"
#include "core/measured_columns.h"
#include "core/signature.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

/// Three probes, with the three components headed by a pattern in which # stands for the axis.
std::string survey(const std::string& pattern, std::string_view axes) {
  std::string text = "x (m),y (m),z (m)";
  for (const char axis : axes) {
    std::string heading = pattern;
    std::ranges::replace(heading, '#', axis);
    text += ',' + heading;
  }
  return text +
         ",Absolute field (\u00b5T),Accelerometer x (g)\n0,0,9,1,2,3,4,1\n1,0,9,1,2,3,4,1\n" +
         "0,1,9,1,2,3,4,1\n1,1,9,1,2,3,4,1\n";
}

TEST(ColumnNames, AComponentIsKnownAsAppsAndInstrumentsNameIt) {
  for (const auto& [pattern, unit] :
       std::vector<std::pair<std::string, double>>{{"Magnetic field # (\u00b5T)", 1e-6},
                                                   {"MAGNETIC FIELD # (\u03bcT)", 1e-6},
                                                   {"Magnetfeld # (\u00b5T)", 1e-6},
                                                   {"magnetometer#(\u00b5T)", 1e-6},
                                                   {"motionMagneticField#(\u00b5T)", 1e-6},
                                                   {"Mag# [uT]", 1e-6},
                                                   {"mag_#_nT", 1e-9},
                                                   {"Magnetometer #-axis (microteslas)", 1e-6},
                                                   {"Flux density B# / mT", 1e-3},
                                                   {"B.# (mGs)", 1e-7},
                                                   {"# (nT)", 1e-9}}) {
    for (const char* axes : {"xyz", "XYZ"}) {
      const std::string text = survey(pattern, axes);
      EXPECT_THAT(read_measurement("s.csv", text).subset(std::array{0UL}).flux,
                  ElementsAre(DoubleEq(unit), DoubleEq(2 * unit), DoubleEq(3 * unit)))
          << pattern;
      std::vector<std::string> warnings;
      const auto columns = measured_columns({"s.csv", text}, test::example("hull").validation(),
                                            std::nullopt, warnings);
      ASSERT_EQ(columns.size(), 3) << pattern;
      EXPECT_EQ(columns[1].index, 4);
      EXPECT_EQ(columns[1].component, Component::y);
    }
  }
}

TEST(ColumnNames, WhatOnlyMentionsAnAxisIsNoComponent) {
  for (const char* pattern : {"B#_std_nT", "Gradient # (nT)", "Magnetic field #", "ma# (nT)"})
    EXPECT_THROW(std::ignore = read_measurement("s.csv", survey(pattern, "xyz")), InputError);
}

}  // namespace
}  // namespace fluxloop
