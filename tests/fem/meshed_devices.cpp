#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "plugins/modules.h"
#include "tests/support/meshed.h"
#include "tests/support/probe_error.h"

namespace fluxloop {
namespace {

using std::numbers::pi;
using test::Meshed;
using testing::HasSubstr;
using Complex = std::complex<double>;

enum Total : std::size_t { current, voltage, energy, power, first_section };

struct Solved {
  explicit Solved(Study given)
      : study(std::move(given)),
        solver(make_solver(study)),
        solution(solver->solve(study.base())),
        totals(solution->totals()) {}
  explicit Solved(const std::string& path) : Solved(Study(path)) {}

  /// At the first frequency.
  [[nodiscard]] Complex phasor(const Point& point, std::size_t axis) const {
    const std::vector<double> flux = solution->flux_density(sites_at({&point, 1}, 0, 2));
    return {flux[axis], flux[3 + axis]};
  }

  Study study;
  std::unique_ptr<FieldModel> solver;
  std::unique_ptr<Solution> solution;
  std::vector<std::vector<double>> totals;
};

constexpr double radius = 0.01;
constexpr const char* octant = "symmetry: {sides: flux_parallel, middle: flux_normal}";
constexpr const char* alternating = "excitation: {applied_field: [0, 0, 1]}\nfrequencies: [1000]\n";
const std::string ball = "materials: {ball: {conductivity: 1e7}}\n";

/// A ball of 1e7 S/m at 1 kHz, in 1 T along z.
void expect_closed_form(const Solved& solved) {
  constexpr double tolerance = 0.01;
  const double omega = 2000 * pi;
  const Complex x = radius * std::sqrt(Complex(0, omega * mu0 * 1e7));
  const Complex shielding = 1.0 - 3.0 / (x * std::tanh(x)) + 3.0 / (x * x);
  EXPECT_LT(std::abs(solved.phasor({}, 2) / (x / std::sinh(x)) - 1.0), tolerance);
  for (const Point& direction : {Point{0, 0, 1}, Point{-0.6, 0, 0.8}, Point{0, -1, 0}}) {
    const Complex dipole = -shielding / (2 * std::pow(1.5, 3));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double along = axis == 2 ? 1 : 0;
      const Complex induced = solved.phasor(1.5 * radius * direction, axis) - along;
      EXPECT_LT(std::abs(induced - dipole * (3 * direction[2] * direction[axis] - along)),
                tolerance / 5);
    }
  }
  const double loss = omega * pi * std::pow(radius, 3) / mu0 * shielding.imag();
  EXPECT_NEAR((solved.totals[power][0] + solved.totals[power][1]) / 2, loss, tolerance * loss);
}

TEST(MeshedDevice, ABallMatchesTheClosedFormWhateverTheShapeOfTheAir) {
  for (const char* options : {"-setnumber air 0 -format msh22", "-setnumber air 1 -bin",
                              "-setnumber air 2 -format msh22 -bin"}) {
    SCOPED_TRACE(options);
    expect_closed_form(Solved(Meshed("devices/ball", options).study("", ball + alternating)));
  }
}

TEST(MeshedDevice, AnOctantOnEitherSideOfItsMirrorsGivesTheWholeBall) {
  for (const char* options : {"-setnumber octant 1", "-setnumber octant -1"})
    expect_closed_form(Solved(Meshed("devices/ball", options).study(octant, ball + alternating)));
}

TEST(MeshedDevice, ABallOfHexahedraMatchesTheClosedForm) {
  const Meshed folder("hex_ball", "-order 2 -setnumber solid 1 -string 'Mesh.ScalingFactor=10;'");
  expect_closed_form(Solved(folder.study(
      "order: 3", std::string("materials: {steel: {conductivity: 1e7}}\n") + alternating)));
}

TEST(MeshedDevice, MultigridGivesWhatTheFactorisationDoes) {
  const Meshed folder("devices/ball", "-setnumber octant 1");
  const auto centre = [&](const std::string& solver) {
    return Solved(folder.study(fmt::format("order: 2, {}", octant),
                               ball + alternating + "solver: {linear: " + solver + "}"))
        .phasor({}, 2);
  };
  EXPECT_LT(std::abs(centre("multigrid") - centre("cholesky")), 1e-6);
}

TEST(MeshedDevice, ASteadyFieldLeavesABallAsTheSeriesSays) {
  const Meshed folder("devices/ball", "-setnumber octant 1");
  const Solved solved(folder.study(
      octant, fmt::format("{}excitation: {{applied_field: [0, 0, 2], waveform: {}}}\n"
                          "time: {{end: 0.4 ms, step: 0.1 ms, start: steady}}",
                          ball, folder.write("off.csv", "t_s,factor\n0,1\n1e-8,0\n1,0\n"))));
  const std::vector<double> flux = solved.solution->flux_density(std::array{Site{{}, 0, 4}});
  for (int frame = 0; frame < 4; ++frame) {
    double expected = 0;
    for (int n = 1; n < 20; ++n) {
      expected -= 4 * std::pow(-1, n) *
                  std::exp(-n * n * pi * pi * 1e-4 * (frame + 1) / (mu0 * 1e7 * radius * radius));
    }
    EXPECT_NEAR(flux[3 * frame + 2], expected, 0.005);
  }
}

TEST(MeshedDevice, TheRailInTetrahedraMatchesAnEdgeElementCode) {
  const Meshed folder("devices/rail");
  const Solved solved(test::example(
      "rail", {fmt::format("mesh={{file: '{}', unit: mm, symmetry: {{between: flux_parallel, "
                           "middle: flux_normal}}}}",
                           (folder / "m.msh").string()),
               "terminals={breech: 1}"}));
  const auto sites = sites_at(solved.study.base().probes->points, 0, 50);
  EXPECT_LT(test::probe_error(solved.solution->flux_density(sites),
                              test::read_vectors(test::source("tests/data/rail/probes.csv")), 50),
            0.01);
  const auto expected = test::read_columns(test::source("tests/data/rail/terminal.csv"));
  EXPECT_LT(relative_error(solved.totals[energy], expected.at("magnetic_energy_J")), 0.003);
  EXPECT_LT(relative_error(solved.totals[power], expected.at("joule_power_W")), 0.005);
}

const std::string bars =
    "materials: {left: {conductivity: 1e7}, right: {conductivity: 2e7}}\n"
    "excitation: {current: 3 A}\nfrequencies: [0]\n";

TEST(MeshedDevice, EachTerminalCarriesItsShareByOhmsLaw) {
  const Meshed folder("devices/bars");
  const Solved solved(
      folder.study("order: 2", bars + "terminals: {b: -2, a: 1, a_end: -1}\nsections: [a, b_end]"));
  const double resistance = 0.04 / (1e7 * 16e-6);
  EXPECT_NEAR(solved.totals[voltage][0], 3 * (resistance + 4 * resistance / 2), 1e-9);
  EXPECT_NEAR(solved.totals[first_section][0], 3, 1e-6);
  EXPECT_NEAR(solved.totals[first_section + 1][0], -6, 1e-6);
}

TEST(MeshedDevice, ARoundWireHasItsResistanceAndAllItsCurrentInASection) {
  const Solved solved(Meshed("devices/bars", "-order 2 -setnumber wire 1")
                          .study("order: 3", bars + "terminals: {a: 1}\nsections: [a_end]"));
  EXPECT_NEAR(solved.totals[voltage][0] / (3 * 0.04 / (1e7 * pi * 4e-6)), 1, 0.002);
  EXPECT_NEAR(solved.totals[first_section][0], 3, 0.003);
}

TEST(MeshedDevice, FacetsAndANearWallAreWarnedOf) {
  const Meshed faceted("devices/ball", "-string 'Mesh.SecondOrderLinear = 1;'");
  const Study study(faceted.study("", ball + alternating));
  const double lost =
      1 - study.base().problem->geometry().volume(1) / (4 * pi / 3 * std::pow(radius, 3));
  const std::string warning = study.base().problem->warnings().at(0);
  ASSERT_THAT(warning, HasSubstr("misplace about "));
  EXPECT_NEAR(std::stod(warning.substr(warning.find("about ") + 6)), 100 * lost, 40 * lost);
  EXPECT_THAT(
      Study(Meshed("devices/bars", "-setnumber air 9").study("", bars + "terminals: {a: 1}"))
          .base()
          .problem->warnings(),
      testing::ElementsAre(HasSubstr("conducting wall, and at 1 mm")));
}

/// On the axis of the coil of radii 20 and 30 mm, for one ampere-turn.
double field_on_axis(double z) {
  const auto part = [](double s) {
    return s * std::log((0.03 + std::hypot(0.03, s)) / (0.02 + std::hypot(0.02, s)));
  };
  return mu0 / (2 * 0.01 * 0.02) * (part(z + 0.01) - part(z - 0.01));
}

const std::string coil =
    "materials: {coil: {turns: 50, axis: [0, 0, -2]}, ball: {conductivity: 5e7}}\n"
    "excitation: {current: 2 A}\nfrequencies: [0]\n";

TEST(MeshedDevice, ACoilMakesTheFieldOfAThickSolenoid) {
  for (const auto& [options, mesh] : {std::pair{"", "order: 3, symmetry: {sides: flux_parallel}"},
                                      std::pair{"-setnumber quarter 0", "order: 3"}}) {
    const Solved solved(Meshed("devices/coil", options).study(mesh, coil));
    for (const double z : {0.0, 0.025})
      EXPECT_NEAR(solved.phasor({0, 0, z}, 2).real(), -100 * field_on_axis(z), field_on_axis(z));
  }
}

TEST(MeshedDevice, SourcesOnAMirrorsNegativeSideKeepTheirSense) {
  const std::string turned = " -string 'Mesh.ScalingFactor = -1;'";
  const Solved bar(Meshed("devices/bars", turned)
                       .study("order: 2, symmetry: {b: flux_parallel}",
                              bars + "terminals: {a: 1}\nsections: [a_end]"));
  EXPECT_NEAR(bar.totals[first_section][0], -3, 1e-6);
  EXPECT_GT(bar.phasor({-0.02, 0.006, 0.005}, 1).real(), 0);

  const Solved ring(Meshed("devices/coil", "-setnumber quarter 0 -setnumber lift 1" + turned)
                        .study("order: 2, symmetry: {floor: flux_parallel}", coil));
  EXPECT_NEAR(ring.phasor({0, 0, -0.025}, 2).real(),
              -100 * (field_on_axis(0) - field_on_axis(0.05)), 5 * field_on_axis(0));
}

TEST(MeshedDevice, ACoilIsTheSameAboutAnyCentreInItsHole) {
  const Solved solved(
      Meshed("devices/coil", "-setnumber quarter 0")
          .study("order: 3",
                 "materials: {coil: {turns: 1, axis: [0, 0, 1], centre: [8 mm, 3 mm, 0]}, ball: "
                 "{conductivity: 1}}\nexcitation: {current: 1}\nfrequencies: [0]"));
  EXPECT_NEAR(solved.phasor({}, 2).real() / field_on_axis(0), 1, 0.01);
}

TEST(MeshedDevice, TeamProblem4MatchesAnotherCodesPeaks) {
  const Solved solved(test::example("team4"));
  EXPECT_NEAR(std::ranges::max(solved.totals[first_section]), 3451, 0.02 * 3451);
  EXPECT_NEAR(std::ranges::max(solved.totals[power]), 115.1, 0.02 * 115.1);
}

TEST(MeshedDevice, WhatItCannotSolveIsRefusedWithTheReason) {
  const auto refusal = [](const Meshed& folder, const std::string& mesh, const std::string& rest) {
    return test::input_error([&] { const Solved solved(folder.study(mesh, rest)); });
  };
  const Meshed part("devices/ball", "-setnumber octant 1");
  EXPECT_THAT(
      refusal(part, octant, "materials: {ball: {conductivity: 1, relative_permeability: 9}}"),
      HasSubstr("non-magnetic materials only"));
  EXPECT_THAT(refusal(part, "", ball + alternating), HasSubstr("reaches the outer boundary"));
  EXPECT_THAT(refusal(part, "symmetry: {skin: flux_normal}", ball), HasSubstr("must lie on x = 0"));
  EXPECT_THAT(refusal(part, "symmetry: {side: flux_normal}", ball),
              HasSubstr("no surface \"side\""));
  EXPECT_THAT(
      refusal(part, octant, ball + "excitation: {applied_field: [1, 0, 1]}\nfrequencies: [1]"),
      HasSubstr("breaks mesh.symmetry"));
  EXPECT_THAT(refusal(part, octant, ball + alternating + "probes: {far: [1, 0, 0]}"),
              HasSubstr("outside"));
  EXPECT_THAT(refusal(part, octant, ball + "frequencies: [1]"), HasSubstr("nothing drives"));

  const Meshed stub("devices/bars", "-setnumber length 30");
  for (const char* terminals : {"{b: 1}", "{b: 1, b_end: -1}", "{a: 1, a_end: -0.5}"})
    EXPECT_THAT(refusal(stub, "", bars + "terminals: " + terminals), HasSubstr("no return path"));
  EXPECT_THAT(refusal(Meshed("devices/bars", "-setnumber round 1"), "", bars + "terminals: {a: 1}"),
              HasSubstr("curved or re-entrant"));
  EXPECT_THAT(
      refusal(Meshed("devices/coil", "-setnumber quarter 0 -setnumber turn 0.9"), "order: 2", coil),
      HasSubstr("no closed ring"));
}

TEST(MeshedDevice, AMeshWithAnyOneDigitChangedIsReadOrRefused) {
  const test::Workspace folder;
  const std::string sound = test::content(test::source("examples/team4.msh"));
  Random random(2, 0);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    std::string text = sound;
    text.at(text.find_first_of("0123456789", random.below(text.size() - 100))) =
        "0123456789"[random.below(10)];
    refused += test::input_error([&] {
                 std::ignore = test::example("team4", {"mesh.file=" + folder.write("m.msh", text)});
               }).empty()
                   ? 0
                   : 1;
  }
  EXPECT_GT(refused, 20);
}

TEST(MeshedDevice, SolveBoundsItsErrorAndSaysWhenTheSkinDepthIsNotResolved) {
  const Meshed folder("devices/ball", "-setnumber octant 1");
  const std::string solve =
      "solve " + folder.study(fmt::format("order: 3, {}", octant),
                              ball + alternating + "probes: {p: [0, 0, 0]}\ntolerance: 0.05");
  EXPECT_THAT(folder.output_of(solve), testing::AllOf(HasSubstr("one order less changes B_T"),
                                                      testing::Not(HasSubstr("warning"))));
  EXPECT_THAT(test::content(folder / "out/probes.csv"),
              testing::StartsWith(
                  "probe,frequency_Hz,Bx_re_T,Bx_im_T,By_re_T,By_im_T,Bz_re_T,Bz_im_T\np,1000,"));
  EXPECT_THAT(folder.output_of(solve + " --set frequencies=[1e5]"),
              testing::AllOf(HasSubstr("does not resolve the skin depth in \"ball\""),
                             HasSubstr("the mesh's error may be")));
}

}  // namespace
}  // namespace fluxloop
