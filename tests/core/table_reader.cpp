#include "core/table_reader.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/probes.h"
#include "core/table.h"
#include "core/text.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Probes read(const std::string& text) {
  return read_probe_table({"probes.csv", text});
}

std::string refusal(const std::string& text) {
  return test::input_error([&] { std::ignore = read(text); });
}

TEST(TableReader, FilesAsPeopleSaveThemGiveTheSameProbes) {
  for (const char* text : {
           "probe,x_mm,y_mm,z_mm\na,1.5,-2,0\nb,4,5,6\n",
           "probe;x_mm;y_mm;z_mm\r\na;1,5;-2;0\r\n;;;\r\nb;4;5;6",
           "Probe\tX (mm)\tY [cm]\tZ/m\ra\t1.5\t-0.2\t0\rb\t4\t0.5\t6e-3\r",
           "Run 12,,\n\nscale,1,2\nPROBE,X_MM,Y_MM,Z_MM,\n a , 1.5 ,-2,0,\n\n# moved\nb,4,5,6,\n",
           "z,y,x,name,note\n(mm),(mm),(mm)\n0,-2,\"1,5\",a,\"left, \"\"top\"\"\"\n6,5,4,b\n",
           "probe  x (mm)  y (mm)  z (mm)\na 1.5 -2 0\n#c 1 2 3\n# range 5 10 20 40\nb 4 5 6\n",
           "# probe x_mm y_mm z_mm\na   1.5  -2 0\nb 4 5 6\n",
       }) {
    const Probes probes = read(text);
    EXPECT_THAT(probes.names, ElementsAre("a", "b")) << text;
    EXPECT_THAT(probes.points, ElementsAre(Point{0.0015, -0.002, 0}, Point{0.004, 0.005, 0.006}))
        << text;
  }
}

TEST(TableReader, ThousandsMayBeGroupedBeforeADecimalMark) {
  for (const std::string cell : {"-1.234.567,250", "-1,234,567.25", "-1 234 567,25",
                                 "-1\u00a0234\u00a0567,25", "-1'234'567.25"}) {
    EXPECT_THAT(read("x_m;y_m;z_m\n" + cell + ";2;3\n").points,
                ElementsAre(Point{-1234567.25, 2, 3}))
        << cell;
  }
  for (const std::string cell :
       {"1.23,5", "1.234.567", "1.234 567,5", "0.123,5", "1234.567,5", "1.2e3,5", "1.234,5 m"}) {
    EXPECT_THAT(refusal("x_m;y_m;z_m\n1;2;3\n" + cell + ";2;3\n4;5;6\n"), HasSubstr("probes.csv:3"))
        << cell;
  }
  EXPECT_THAT(refusal("x_m;y_m;z_m\n1.234,5;2.000;3\n"), HasSubstr("grouped thousands"));
}

TEST(TableReader, AProbeWithoutANameIsCalledByItsRow) {
  EXPECT_THAT(read("x_m,y_m,z_m\n0,0,0\n1,1,1\n").names, ElementsAre("1", "2"));
}

TEST(TableReader, WhatCouldBeReadTwoWaysIsRefusedWithItsLine) {
  EXPECT_THAT(refusal("x_m\ty_m\tz_m\n1,234\t0\t0\n"),
              HasSubstr("probes.csv:2: \"1,234\" may have"));
  EXPECT_THAT(refusal("x_m;y_m;z_m\n1.234;0;0\n0,5;0;0\n"), HasSubstr("probes.csv:2"));
  EXPECT_THAT(refusal("x_m,y_m,z_m\n1,2,3\n1,5,2,3\n"), HasSubstr("probes.csv:3: this row has 4"));
  EXPECT_THAT(refusal("x_m;y_m;z_m\n250.000;0;0\n"), HasSubstr("grouped thousands"));
  EXPECT_THAT(refusal("x_m,y_m,z_m\n1,2,3\n#N/A,2,3\n"), HasSubstr("probes.csv:3"));
  EXPECT_THAT(refusal("x,y,z\n1,2,3\n"), HasSubstr("needs a unit"));
  EXPECT_THAT(refusal("x_m,y_m,z_m\n1,2,3\n1,nan,3\n"), HasSubstr("probes.csv:3: \"nan\""));
  EXPECT_THAT(refusal("x_m,y_m,z_m\n1,,3\n"), HasSubstr("column 2 is empty"));
  EXPECT_THAT(refusal("probe,x_m,y_m,z_m\na,1,2,3\na,1,2,4\n"), HasSubstr("second probe"));
  EXPECT_THAT(refusal(""), HasSubstr("no rows"));
}

TEST(TableReader, ABadFirstRowIsNeverPassedOver) {
  EXPECT_THAT(refusal("x_m,y_m,z_m\n1,?,?\n1,2,3\n4,5,6\n7,8,9\n"), HasSubstr("probes.csv:2"));
  EXPECT_NE(refusal("x_m,y_m,z_m\n1,2,3\nx_mm,y_mm,z_mm\n4,5,6\n7,8,9\n1,1,1\n"), "");
}

TEST(TableReader, AQuotedCellMayHoldLineBreaks) {
  const std::string text =
      "probe;\"x\n(mm)\";y_mm;z_mm;note\r\n\"hole\nA\";1;2;3;\"moved;\n\"\"twice\"\"\"\r\nb;4;5;6;"
      "5\" pipe\r\n";
  EXPECT_THAT(read(text).names, ElementsAre("hole A", "b"));
  EXPECT_THAT(read(text).points,
              ElementsAre(Point{0.001, 0.002, 0.003}, Point{0.004, 0.005, 0.006}));
  EXPECT_THAT(refusal(text + "c;7;?;9"), HasSubstr("probes.csv:7:"));
  // A quote that is never closed takes no rows with it.
  EXPECT_EQ(read("\"Run 1\nprobe,x_m,y_m,z_m\n\"a\",1,2,3\n\"b\",4,5,6\n").points.size(), 2);
}

TEST(TableReader, ARowOfSumsIsNoProbe) {
  const std::string rows = "probe,x_m,y_m,z_m\na,1,2,3\nb,4,5,6\n";
  EXPECT_THAT(refusal(rows + "Total,5,7,9\n"), HasSubstr("\"Total\", is the sum"));
  EXPECT_EQ(refusal(rows + "c,5,7,9\n"), "");
  EXPECT_EQ(refusal(rows + "total,5,7,1\n"), "");
}

TEST(TableReader, RandomTablesReadBackInEveryDialect) {
  Random random(2, 0);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string separator(1, ",;\t|"[random.below(4)]);
    const bool comma = separator != "," && random.uniform() < 0.5;
    const std::string end = random.uniform() < 0.5 ? "\n" : "\r\n";
    std::string text = random.uniform() < 0.5 ? "A title" + end + end : "";
    text += join(std::vector<std::string>{"x_m", "y_m", "z_m"}, separator);
    std::vector<Point> points(1 + random.below(20));
    for (Point& point : points) {
      point = {random.normal(), random.normal(), random.normal()};
      const std::string row =
          fmt::format("{1}{0}{2}{0}{3}", separator, point[0], point[1], point[2]);
      text += end + join(split(row, '.'), comma ? "," : ".");
    }
    EXPECT_EQ(read(text).points, points) << text;
  }
}

TEST(TableReader, MangledTextGivesProbesOrAnInputError) {
  Random random(3, 0);
  const std::string alphabet = ",;\t\"\n\r#.-e 1x()";
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = "probe,x_mm,y_mm,z_mm\na,1.5,-2,0\nb,4,5,6\n";
    for (std::size_t i = random.below(6); i-- > 0;)
      text[random.below(text.size())] = alphabet[random.below(alphabet.size())];
    accepted += refusal(text).empty() ? 1 : 0;
  }
  EXPECT_GT(accepted, 0);
}

TEST(Table, ANameStaysTextInASpreadsheet) {
  const test::Workspace folder;
  write_csv({"t", {{"probe", {}, {"=1+1", "a,\"b\"", "-3"}}, {"v", {1, -0.0, 2}}}}, folder / "");
  EXPECT_EQ(test::content(folder / "t.csv"), "probe,v\n'=1+1,1\n\"a,\"\"b\"\"\",0\n-3,2\n");
}

}  // namespace
}  // namespace fluxloop
