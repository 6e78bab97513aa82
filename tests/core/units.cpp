#include "core/units.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/error.h"
#include "core/random.h"
#include "core/settings.h"

namespace fluxloop {
namespace {

TEST(Units, MultiplesConvertExactly) {
  EXPECT_EQ(parse_quantity("6 mm", "m"), 0.006);
  EXPECT_EQ(parse_quantity("6mm", "m"), 0.006);
  EXPECT_EQ(parse_quantity("+40 \u00b5s", "s"), 4e-5);
  EXPECT_EQ(parse_quantity("53 MS/m", "S/m"), 5.3e7);
  EXPECT_EQ(parse_quantity("100 A/mV", "A/V"), 1e5);
  EXPECT_EQ(parse_quantity("2 kiloamps", "A"), 2000);
  EXPECT_EQ(parse_quantity("2 msec", "s"), 0.002);
  EXPECT_EQ(parse_quantity("1 in", "m"), 0.0254);
  EXPECT_EQ(parse_quantity("2 %", ""), 0.02);
  EXPECT_EQ(parse_quantity("\u22123", "m"), -3);
}

TEST(Units, LetterCaseIsFreeUnlessItSeparatesMilliFromMega) {
  EXPECT_EQ(parse_quantity("2 MM", "m"), 0.002);
  EXPECT_EQ(parse_quantity("2 mA", "A"), 0.002);
  EXPECT_EQ(parse_quantity("2 MA", "A"), 2e6);
  EXPECT_THROW(std::ignore = parse_quantity("2 ma", "A"), InputError);
}

TEST(Units, AnythingButAFiniteNumberOfTheRightKindIsRefused) {
  for (const char* text :
       {"6 ms", "nan", ".nan", "inf", "1e999", "1e308 km", "1,5", "", "mm", "1 2", "+-1"}) {
    EXPECT_THROW(std::ignore = parse_quantity(text, "m"), InputError) << text;
  }
}

TEST(Units, EveryWrittenQuantityReadsBackExactly) {
  Random random(1, 0);
  for (int i = 0; i < 2000; ++i) {
    const double value = random.normal() * std::pow(10, 20 * random.normal());
    EXPECT_EQ(parse_quantity(with_unit(value, "S/m"), "S/m"), value);
  }
}

}  // namespace
}  // namespace fluxloop
