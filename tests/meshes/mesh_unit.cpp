#include <gmock/gmock.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A cube in air, or its surface alone, whose edges have some length in the file.
class Cube : public test::Workspace {
 public:
  Cube(double edge, bool is_shell) {
    std::ignore = write("m.geo", fmt::format("SetFactory(\"OpenCASCADE\"); e = {};\n", edge) +
                                     "Box(1) = {-e/2, -e/2, -e/2, e, e, e};\n" +
                                     (is_shell ? "Physical Surface(\"cube\") = {1:6};\n"
                                               : "Box(2) = {-2*e, -2*e, -2*e, 4*e, 4*e, 4*e};\n"
                                                 "BooleanFragments{Volume{:}; Delete;}{}\n"
                                                 "Physical Volume(\"cube\") = {1};\n"
                                                 "Physical Volume(\"air\") = {2};\n") +
                                     "MeshSize{PointsOf{Volume{:};}} = 2*e;\n"
                                     "MeshSize{PointsOf{Volume{1};}} = e/3;\n");
    EXPECT_EQ(shell("gmsh -3 m.geo").status, 0);
  }

  /// The study's refusal, if any. With a unit it has none, and nor has its resolved form.
  [[nodiscard]] std::string refusal(const std::string& study) const {
    const std::string path = write("s.yaml", "mesh: {file: m.msh}\n" + study);
    const Study in_metres(path, std::array<std::string, 1>{"mesh.unit=m"});
    EXPECT_NO_THROW(Study(write("resolved.yaml", in_metres.resolved())));
    return test::input_error([&] { std::ignore = Study(path); });
  }

  [[nodiscard]] std::string eddy_currents(double conductivity, double frequency,
                                          double probe = 0) const {
    return refusal(fmt::format(
        "physics: eddy_current\nmaterials: {{cube: {{conductivity: {}}}}}\nfrequencies: [{}]\n"
        "excitation: {{applied_field: [0, 0, 1 mT]}}\nprobes: {{p: [0, 0, {}]}}",
        conductivity, frequency, probe));
  }

  [[nodiscard]] std::string steel(const std::string& material, double probe) const {
    return refusal(
        fmt::format("physics: magnetostatic\nmaterials: {{cube: {{relative_permeability: {}}}}}\n"
                    "excitation: {{applied_field: [0, 0, 50 uT]}}\nprobes: {{p: [0, 0, {}]}}",
                    material, probe));
  }
};

auto blames_unit(const std::string& clue) {
  return AllOf(HasSubstr("s.yaml:1: mesh.unit: "), HasSubstr(clue));
}

TEST(MeshUnit, ASolidThatIsImplausibleInMetresIsRefused) {
  const Cube large(20, false);
  EXPECT_THAT(large.eddy_currents(5.8e7, 100, 0.015), blames_unit("skin depth is 6.61 mm"));
  EXPECT_THAT(large.eddy_currents(1e6, 0.1), blames_unit("8000 m3 of solid metal"));
  EXPECT_THAT(large.steel("200", 30), blames_unit("8000 m3 of solid metal"));
  const Cube small(4, false);
  EXPECT_THAT(small.eddy_currents(1e6, 1, 0.005), blames_unit("every probe within 5 mm"));
  EXPECT_THAT(small.steel("200", 0.005), blames_unit("every probe within 5 mm"));

  // Sea water, ore, and metal of a size that is built.
  EXPECT_EQ(large.eddy_currents(4, 1000, 15), "");
  EXPECT_EQ(large.steel("1.5", 30), "");
  EXPECT_EQ(small.eddy_currents(1e6, 50, 3), "");
  EXPECT_EQ(small.eddy_currents(1e6, 50, 0), "");
  EXPECT_EQ(small.steel("200", 5), "");
}

TEST(MeshUnit, AShellThatIsImplausibleInMetresIsRefused) {
  const Cube shield(100, true);
  EXPECT_THAT(shield.steel("2e4, thickness: 1 mm", 0), blames_unit("plates of only 1 mm"));
  EXPECT_THAT(shield.steel("2e4, thickness: 5 mm", 0.2), blames_unit("every probe within 200 mm"));
  EXPECT_EQ(shield.steel("200, thickness: 10 mm", 80), "");
  EXPECT_THAT(Cube(5000, true).steel("200, thickness: 1", 0), blames_unit("8660 m across"));
}

}  // namespace
}  // namespace fluxloop
