#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/registry.h"
#include "meshes/blocks.h"
#include "plugins/modules.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using std::numbers::pi;

constexpr double conductivity = 4e7;
constexpr double radius = 0.005;
constexpr double slope = 1e6;  // of the current, in A/s

/// A quarter of a round wire as a staircase, each step of which keeps the area that it replaces.
BlockLayout read_wire(Section& /*mesh*/) {
  constexpr int steps = 16;
  const auto area_to = [](double angle) {
    return radius * radius * (angle + std::sin(2 * angle) / 2) / 2;
  };
  BlockLayout layout{.air = {{0, 0, 0}, {20 * radius, 20 * radius, radius}},
                     .mirrors = {Mirror::flux_normal, Mirror::flux_normal, Mirror::none},
                     .regions = {"air", "wire"},
                     .terminal = {{0, 0, 0}, {radius, radius, 0}},
                     .circuit = {{0, 0, 0}, {radius, radius, radius}},
                     .planar = true};
  for (int step = 0; step < steps; ++step) {
    const double from = pi / 2 * step / steps;
    const double to = pi / 2 * (step + 1) / steps;
    const double width = radius * (std::sin(to) - std::sin(from));
    layout.blocks.push_back(
        {{{radius * std::sin(from), 0, 0},
          {radius * std::sin(to), (area_to(to) - area_to(from)) / width, radius}},
         1});
  }
  return layout;
}

const Registration registration("wire", BuiltinBlocks{read_wire});

/// A device under a current that rises steadily.
struct Ramp {
  explicit Ramp(const std::string& device)
      : study(folder.write(
            "s.yaml",
            fmt::format("physics: eddy_current\n{}\nexcitation: {{waveform: {}}}\ntime: {{end: 0.4 "
                        "ms, step: 0.1 ms}}\nsolver: {{tolerance: 1e-5}}\n",
                        device,
                        folder.write("i.csv", fmt::format("t_s,I_A\n0,0\n1,{}\n", slope))))),
        solver(make_solver(study)),
        solution(solver->solve(study.base())) {}

  test::Workspace folder;
  Study study;
  std::unique_ptr<FieldModel> solver;
  std::unique_ptr<Solution> solution;
};

/// The response to a ramp, from the modes of the response to a step.
double lagged(double time, double rate) {
  return -std::expm1(-rate * time) / rate;
}

TEST(CrossSection, TwoTallSlabsMatchTheSeriesForDiffusionIntoASlab) {
  constexpr double height = 20;
  constexpr double width = 0.009;
  const Ramp ramp(fmt::format(
      "mesh: {{builtin: rail_section, rail_height: {0}, air_height: 100, air_width: 100}}\n"
      "materials: {{rail: {{conductivity: {1}}}, armature: {{conductivity: {1}}}}}",
      height, conductivity));
  for (std::size_t frame = 0; frame < 4; ++frame) {
    const double time = 1e-4 * static_cast<double>(frame + 1);
    for (const double share : {0.2, 0.5, 0.8, 0.95, 1.0}) {
      double expected = share * time;
      for (int n = 1; n < 200; ++n) {
        expected += 2 * std::cos(n * pi) * std::sin(n * pi * share) / (n * pi) *
                    lagged(time, std::pow(n * pi / width, 2) / (mu0 * conductivity));
      }
      const double flux =
          ramp.solution->flux_density(std::array{Site{{0.015 - share * width, 0, 0}, frame}})[1];
      EXPECT_NEAR(-flux / (mu0 * slope / height), expected, 0.003 * time) << share;
    }
  }
}

TEST(CrossSection, ARoundWireMatchesTheBesselSeries) {
  const Ramp ramp(
      fmt::format("mesh: {{builtin: wire, order: 3, refinement: 0.7}}\nmaterials: {{wire: "
                  "{{conductivity: {}}}}}",
                  conductivity));
  std::vector<double> zeros;
  for (int n = 1; n < 100; ++n) {
    double x = (n + 0.25) * pi;
    for (int i = 0; i < 5; ++i)
      x -= std::cyl_bessel_j(1, x) / (std::cyl_bessel_j(0, x) - std::cyl_bessel_j(1, x) / x);
    zeros.push_back(x);
  }
  const auto rate = [](double zero) { return std::pow(zero / radius, 2) / (mu0 * conductivity); };
  const auto totals = ramp.solution->totals();
  for (std::size_t frame = 0; frame < 4; ++frame) {
    const double time = 1e-4 * static_cast<double>(frame + 1);
    for (const double share : {0.3, 0.6, 0.8, 1.5}) {
      double expected = share < 1 ? share * time : time / share;
      for (const double zero : share < 1 ? zeros : std::vector<double>()) {
        expected += 2 * std::cyl_bessel_j(1, zero * share) / (zero * std::cyl_bessel_j(0, zero)) *
                    lagged(time, rate(zero));
      }
      const auto flux = ramp.solution->flux_density(
          std::array{Site{{-0.6 * share * radius, 0.8 * share * radius, 0}, frame}});
      const double unit = mu0 * slope / (2 * pi * radius);
      EXPECT_NEAR(flux[0] / unit, -0.8 * expected, 0.005 * time) << share;
      EXPECT_NEAR(flux[1] / unit, -0.6 * expected, 0.005 * time) << share;
      EXPECT_EQ(flux[2], 0);
    }
    // The modes of J are orthogonal, so their losses add.
    double squares = time * time;
    for (const double zero : zeros) squares += std::pow(lagged(time, rate(zero)), 2);
    EXPECT_NEAR(totals[3][frame] * conductivity * pi * radius * radius / (slope * slope * squares),
                1, 0.005);
  }
}

TEST(CrossSection, TheImpulseIsTheIntegralOfHalfTheVoltage) {
  const Study study = test::example("rail_section", {"time.step=2 us"});
  const auto solver = make_solver(study);
  const auto solution = solver->solve(study.base());
  const std::vector<double> voltages = solution->totals()[1];
  const std::vector<double> impulse = solution->impulse();
  double sum = 0;
  for (std::size_t frame = 0; frame < impulse.size(); ++frame) {
    sum += 2e-6 * voltages[frame] / 2;
    EXPECT_NEAR(sum - 1e-6 * voltages[frame] / 2, impulse[frame],
                0.005 * std::ranges::max(impulse));
  }
}

TEST(CrossSection, TheSkinDepthCurrentAddsUpToOneAmpere) {
  const Study study = test::example("rail_section", {"materials.armature.conductivity=5.3e7"});
  for (const double omega : {0.0, 2e4}) {
    double sum = 0;
    for (int i = 0; i < 900; ++i)
      sum += 1e-5 * 0.018 *
             study.base().problem->skin_current({-0.006 - 1e-5 * (i + 0.5), 0.001, 0}, omega);
    EXPECT_NEAR(sum, -1, 1e-5);
  }
}

TEST(CrossSection, ADirectCurrentHasTheFieldOfTwoBarsInOpenSpace) {
  const Study study = test::example(
      "rail_section", {"time=null", "frequencies=[0]", "excitation={current: 1 A}", "sweep=null",
                       "surrogates=null", "materials.armature.conductivity=5.3e7"});
  const auto solver = make_solver(study);
  const auto solution = solver->solve(study.base());
  Random random(1, 0);
  for (int trial = 0; trial < 100; ++trial) {
    const double distance = 0.02 * std::pow(250, std::pow(random.uniform(), 2));
    const double angle = 2 * pi * random.uniform();
    const Point point{distance * std::cos(angle), distance * std::sin(angle), 0};
    Vector3 expected{};
    for (int i = 0; i < 2 * 45 * 90; ++i) {
      const double side = i % 2 == 0 ? 1 : -1;
      const auto [row, column] = std::div(i / 2, 45);
      const Vector3 arm = point - Point{side * 2e-4 * (30.5 + column), 2e-4 * (row - 44.5), 0};
      expected =
          expected + (side * mu0 / (2 * pi * 45 * 90 * dot(arm, arm))) * cross({0, 0, 1}, arm);
    }
    EXPECT_LT(relative_error(solution->flux_density(std::array{Site{point}}), expected), 0.003)
        << distance;
  }
}

}  // namespace
}  // namespace fluxloop
