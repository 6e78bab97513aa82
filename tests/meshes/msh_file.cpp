#include "meshes/msh_file.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/text.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

class MshFile : public testing::Test {
 protected:
  [[nodiscard]] std::string mesh(const std::string& options, const std::string& edit = "") const {
    const test::Outcome outcome = folder_.shell(
        fmt::format("sed '{}' '{}' > g.geo && gmsh -3 g.geo -setnumber size 0.6 -o m.msh {}", edit,
                    test::source("tests/data/ball.geo").string(), options));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return test::content(folder_ / "m.msh");
  }

  [[nodiscard]] std::string refusal(const std::string& bytes, const std::string& materials,
                                    const std::string& probes = "null") const {
    return test::input_error([&] {
      std::ignore = test::example(
          "hull", {"sweep=null", "probes=" + probes,
                   "mesh={file: " + folder_.write("m.msh", bytes) + "}", "materials=" + materials});
    });
  }

  static constexpr const char* shell = "{steel: {relative_permeability: 9, thickness: 0.01}}";
  static constexpr const char* solid = "{steel: {relative_permeability: 9}}";
  test::Workspace folder_;
};

TEST_F(MshFile, EveryFormatGivesTheSameCells) {
  const auto describe_cells = [](const Mesh& read) {
    std::map<std::string, std::vector<float>> coordinates;
    for (const Part& part : read.parts) {
      for (const std::size_t node : part.nodes)
        coordinates[part.name].push_back(
            static_cast<float>(norm(read.nodes[node] - Point{9, 8, 7})));
    }
    return coordinates;
  };
  const std::string text = mesh("-order 2");
  const auto expected = describe_cells(read_msh("m.msh", text));
  EXPECT_EQ(expected.size(), 3);
  EXPECT_EQ(describe_cells(read_msh("m.msh", "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n"))),
            expected);
  for (const char* options : {"-bin", "-format msh22", "-format msh22 -bin", "-save_parametric"}) {
    EXPECT_EQ(describe_cells(read_msh("m.msh", mesh(fmt::format("-order 2 {}", options)))),
              expected)
        << options;
  }
}

TEST_F(MshFile, OneThatIsCutOffOrMangledNeverCrashesTheReader) {
  Random random(1, 0);
  for (const char* options : {"", "-bin", "-format msh22", "-format msh22 -bin"}) {
    const std::string whole = mesh(fmt::format("-setnumber air 0 {}", options));
    EXPECT_EQ(refusal(whole, shell), "");
    for (int trial = 0; trial < 60; ++trial) {
      EXPECT_THAT(refusal(whole.substr(0, random.below(whole.size() - 2)), shell),
                  HasSubstr("m.msh"));
      std::string mangled = whole;
      mangled[random.below(trial % 2 == 0 ? 400 : whole.size())] =
          static_cast<char>(random.below(256));
      std::ignore = refusal(mangled, shell);
    }
  }
}

TEST_F(MshFile, WhatCannotBeSolvedAsMeantIsRefusedWithTheMend) {
  EXPECT_THAT(refusal(mesh("", "/Physical/d"), shell), HasSubstr("no named groups"));
  EXPECT_THAT(refusal(mesh("-setnumber solid 1"), "{}"),
              HasSubstr("volume \"steel\" has no entry under materials"));
  EXPECT_THAT(refusal(mesh(""), "{far: {relative_permeability: 9, thickness: 0.01}}"),
              HasSubstr("surface \"steel\" has no entry"));
  EXPECT_THAT(refusal(mesh(""), solid), HasSubstr("thickness: this setting is missing"));
  EXPECT_THAT(refusal(mesh("-order 2"), shell, "{p: [0, 1, 0]}"),
              HasSubstr("lies on the shell \"steel\""));
  EXPECT_THAT(refusal(mesh("-setnumber solid 1 -setnumber air 0"), solid),
              HasSubstr("not surrounded by meshed air"));
  EXPECT_THAT(refusal(mesh("-order 3"), shell), HasSubstr("first or second order"));
  EXPECT_THAT(refusal("SystemCall \"true\";", shell), HasSubstr("this is no Gmsh mesh"));

  std::vector<std::string> lines = split(mesh("-format msh22"), '\n');
  std::string& last_cell = lines[lines.size() - 3];
  std::vector<std::string> words = split(last_cell, ' ');
  std::swap(words[5], words[6]);
  last_cell = join(words, " ");
  EXPECT_THAT(refusal(join(lines, "\n"), shell), HasSubstr("1 inverted or flat cells"));
}

}  // namespace
}  // namespace fluxloop
