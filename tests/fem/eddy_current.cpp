#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/text.h"
#include "meshes/blocks.h"
#include "plugins/modules.h"
#include "tests/support/probe_error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

enum Total : std::size_t { current, voltage, energy, power };

struct Solved {
  explicit Solved(const std::vector<std::string>& overrides)
      : study(test::example("rail", overrides)),
        solver(make_solver(study)),
        solution(solver->solve(study.base())) {}

  [[nodiscard]] std::vector<double> at_probes() const {
    return solution->flux_density(
        sites_at(study.base().probes->points, 0, study.base().problem->times().size()));
  }

  Study study;
  std::unique_ptr<FieldModel> solver;
  std::unique_ptr<Solution> solution;
};

/// The reference was computed in this box.
const std::string reference_box =
    "mesh={builtin: rail, air_length: 250 mm, air_width: 200 mm, air_height: 200 mm}";

const Solved& base_case() {
  static const Solved solved({reference_box});
  return solved;
}

std::filesystem::path reference(const std::string& name) {
  return test::source("tests/data/rail/" + name);
}

/// The totals long after a slow rise to 1 A.
std::vector<double> direct_current(std::vector<std::string> overrides) {
  const test::Workspace folder;
  overrides.insert(overrides.end(),
                   {"excitation.waveform=" + folder.write("i.csv", "t_s,I_A\n0,0\n1,1\n2,1\n"),
                    "time={end: 2, step: 2}"});
  std::vector<double> totals;
  for (const auto& column : Solved(overrides).solution->totals()) totals.push_back(column[0]);
  return totals;
}

TEST(EddyCurrent, ProbesMatchAnEdgeElementCode) {
  EXPECT_LT(
      test::probe_error(base_case().at_probes(), test::read_vectors(reference("probes.csv")), 50),
      0.005);
}

TEST(EddyCurrent, TheFieldOnAllSidesMatchesAnEdgeElementCode) {
  const std::vector<double> positions = test::read_vectors(reference("points.csv"));
  const std::vector<double> times = test::read_columns(reference("field.csv")).at("time_s");
  std::vector<Site> sites;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double* mm = &positions.at(row / 7 * 3);
    sites.push_back({{mm[0] / 1e3, mm[1] / 1e3, mm[2] / 1e3},
                     static_cast<std::size_t>(std::lround(times[row] / 4e-5) - 1)});
  }
  EXPECT_LT(relative_error(base_case().solution->flux_density(sites),
                           test::read_vectors(reference("field.csv"))),
            0.003);
}

TEST(EddyCurrent, EnergyAndPowerMatchAnEdgeElementCode) {
  const auto totals = base_case().solution->totals();
  const auto expected = test::read_columns(reference("terminal.csv"));
  for (std::size_t frame = 0; frame < 50; ++frame) {
    EXPECT_NEAR(totals[current][frame] / expected.at("current_A")[frame], 1, 1e-5);
    EXPECT_NEAR(totals[energy][frame] / expected.at("magnetic_energy_J")[frame], 1, 0.003);
    EXPECT_NEAR(totals[power][frame] / expected.at("joule_power_W")[frame], 1, 0.003);
  }
}

TEST(EddyCurrent, ResistanceAndInductanceMatchAnEdgeElementCode) {
  const std::vector<double> totals = direct_current({reference_box});
  EXPECT_NEAR(totals[voltage] / 30.74e-6, 1, 0.003);
  EXPECT_NEAR(totals[power] / 30.74e-6, 1, 0.003);
  EXPECT_NEAR(2 * totals[energy] / 47.22e-9, 1, 0.003);
}

TEST(EddyCurrent, MovingTheArmatureAddsTheResistanceOfTwoBars) {
  const auto resistance = [](const std::string& position) {
    return direct_current({"mesh.rail_width=9 mm", "materials.rail.conductivity=1e7",
                           "mesh.armature_position=" + position})[voltage];
  };
  EXPECT_NEAR((resistance("100 mm") - resistance("60 mm")) / (2 * 0.040 / (1e7 * 0.009 * 0.018)), 1,
              1e-3);
}

/// Of B round a circle in the plane x = 30 mm, about a point of the y axis.
double circulation(const Solution& solution, double centre, double radius, std::size_t frame) {
  constexpr int steps = 400;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double angle = 2 * std::numbers::pi * i / steps;
    const auto flux = solution.flux_density(std::array{
        Site{{0.03, centre + radius * std::cos(angle), radius * std::sin(angle)}, frame}});
    sum += (flux[2] * std::cos(angle) - flux[1] * std::sin(angle)) * 2 * std::numbers::pi * radius /
           steps;
  }
  return sum;
}

TEST(EddyCurrent, AmperesLawHoldsAroundARailOfAnotherDevice) {
  const Solved solved({"mesh.rail_width=4 mm", "mesh.rail_height=12 mm", "excitation.scale=-2"});
  EXPECT_NEAR(circulation(*solved.solution, 0.011, 0.012, 9) /
                  (mu0 * solved.solution->totals()[current][9]),
              1, 1e-3);
}

TEST(EddyCurrent, TheEnhancedRailCarriesTheCurrentTwiceInOneSense) {
  const Solved solved({"mesh={builtin: enhanced_rail, order: 4}", "time=null", "frequencies=[500]",
                       "excitation={current: 3 A}", "sweep=null"});
  EXPECT_NEAR(circulation(*solved.solution, 0.016, 0.014, 0) / mu0, 6, 0.02);
  EXPECT_NEAR(circulation(*solved.solution, 0.016, 0.014, 1) / mu0, 0, 0.02);
}

TEST(EddyCurrent, CurrentDensityAndPotentialAgreeWithTheTerminals) {
  const Solution& solution = *base_case().solution;
  const auto totals = solution.totals();
  for (const double side : {1, -1}) {
    std::vector<Point> section;
    for (int i = 0; i < 60 * 180; ++i) {
      const auto [row, column] = std::div(i, 60);
      section.push_back({0.03, side * 1e-4 * (90.5 + column), 1e-4 * (row - 89.5)});
    }
    const std::vector<double> fields = solution.further_fields(sites_at(section, 3, 1));
    double through = 0;
    for (std::size_t i = 4; i < fields.size(); i += 7) through += 1e-8 * fields[i];
    EXPECT_NEAR(side * through / totals[current][3], 1, 1e-3);
    EXPECT_NEAR(side * solution.further_fields(std::array{Site{{0, side * 0.012, 0.003}, 3}})[3] /
                    totals[voltage][3],
                0.5, 1e-6);
  }
}

TEST(EddyCurrent, BIsTheCurlOfAAndJTheCurlOfHAtRandomPoints) {
  const Solution& solution = *base_case().solution;
  Random random(1, 0);
  std::vector<double> curl_a;
  std::vector<double> curl_h;
  std::vector<Site> sites;
  for (int trial = 0; trial < 300; ++trial) {
    const Site site{base_case().study.base().problem->geometry().draw_near_material(random, 0), 20};
    if (!Box{{1e-4, -1, -1}, {1, 1, 1}}.contains(site.point)) continue;
    sites.push_back(site);
    for (double& coordinate : sites.back().point) coordinate += 1e-4;
    const auto slope = [&](std::size_t axis, std::size_t component, bool of_a) {
      std::array pair{sites.back(), sites.back()};
      pair[1].point[axis] += 1e-8;
      const auto values = of_a ? solution.further_fields(pair) : solution.flux_density(pair);
      return (values[values.size() / 2 + component] - values[component]) / 1e-8;
    };
    for (std::size_t i = 0; i < 3; ++i) {
      curl_a.push_back(slope((i + 1) % 3, (i + 2) % 3, true) -
                       slope((i + 2) % 3, (i + 1) % 3, true));
      curl_h.push_back(
          (slope((i + 1) % 3, (i + 2) % 3, false) - slope((i + 2) % 3, (i + 1) % 3, false)) / mu0);
    }
  }
  EXPECT_LT(relative_error(curl_a, solution.flux_density(sites)), 1e-4);
  // Second derivatives are the least accurate thing that the elements give.
  const auto quantities = base_case().study.base().problem->further_quantities();
  EXPECT_LT(relative_error(curl_h, pick_quantity(solution.further_fields(sites), quantities, 2)),
            0.1);
}

TEST(EddyCurrent, TheSourcesWorkIsStoredOrTurnedIntoHeat) {
  const auto totals =
      Solved({"time={end: 0.5 ms, step: 0.1 us}", "mesh.order=3"}).solution->totals();
  double balance = 0;
  for (std::size_t i = 0; i < totals[0].size(); ++i)
    balance += 1e-7 * (totals[voltage][i] * totals[current][i] - totals[power][i]);
  EXPECT_NEAR(balance / totals[energy].back(), 1, 1e-3);
}

TEST(EddyCurrent, TheOutputIntervalDoesNotChangeTheField) {
  const Solved coarse({reference_box, "time.step=0.4 ms"});
  std::vector<Site> sites;
  for (const Point& probe : coarse.study.base().probes->points) {
    for (std::size_t frame = 9; frame < 50; frame += 10) sites.push_back({probe, frame});
  }
  EXPECT_LT(relative_error(coarse.at_probes(), base_case().solution->flux_density(sites)), 5e-4);
}

// Early on, the field enters a flat face as it enters a half-space: B = B(0) erfc(depth / length).
TEST(EddyCurrent, AStepDiffusesIntoATallRailAsIntoAHalfSpace) {
  const test::Workspace folder;
  const Solved solved({"excitation.waveform=" + folder.write("i.csv", "t_s,I_A\n0,1000\n1,1000\n"),
                       "time={end: 20 us, step: 20 us}", "mesh.rail_height=160 mm",
                       "mesh.rail_spacing=40 mm"});
  const auto field = [&](double depth) {
    return solved.solution->flux_density(std::array{Site{{0.005, 0.020 + depth, 0}}})[2];
  };
  const double length = 2 * std::sqrt(20e-6 / (mu0 * 5.3e7));
  for (const double depth : {0.3e-3, 0.7e-3, 1.5e-3})
    EXPECT_NEAR(field(depth) / field(0), std::erfc(depth / length), 0.005);
}

/// Of 1 A round a polygon, by Biot and Savart's law for each straight side.
Vector3 field_of_loop(std::span<const Point> corners, const Point& point) {
  Vector3 sum{};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vector3 a = corners[i] - point;
    const Vector3 b = corners[(i + 1) % corners.size()] - point;
    sum = sum + ((norm(a) + norm(b)) / (norm(a) * norm(b) * (norm(a) * norm(b) + dot(a, b)))) *
                    cross(a, b);
  }
  return mu0 / (4 * std::numbers::pi) * sum;
}

/// At distances from 1 mm to 60 m, and before the plane of the terminals.
std::vector<Point> near_and_far(const Point& centre, std::size_t count) {
  Random random(2, 0);
  std::vector<Point> points(count);
  for (Point& point : points) {
    point = {random.normal(), random.normal(), random.normal()};
    point = centre + (std::pow(10, 4.8 * random.uniform() - 3) / norm(point)) * point;
    point[0] = std::abs(point[0]);
  }
  return points;
}

// The plane of the terminals mirrors the loop. The current cuts the corners of wires this thin by
// too little to matter.
TEST(OpenSpace, ThinRailsHaveTheFieldOfALoopOfWireEverywhere) {
  const std::string wires =
      "mesh={builtin: rail, rail_width: 0.2 mm, rail_height: 0.2 mm, armature_length: 0.2 mm, "
      "rail_spacing: 99.8 mm, armature_position: 299.9 mm, rail_length: 0.5 m, "
      "leg_width: 0.1 mm, leg_length: 0.1 mm, order: 4}";
  const Solved solved(
      {wires, "time=null", "frequencies=[0]", "excitation={current: 1 A}", "sweep=null"});
  const std::array<Point, 4> loop{
      {{-0.3, 0.05, 0}, {0.3, 0.05, 0}, {0.3, -0.05, 0}, {-0.3, -0.05, 0}}};
  const std::vector<Point> points = near_and_far({0.15, 0.04, 0}, 300);
  const std::vector<double> flux = solved.solution->flux_density(sites_at(points, 0, 1));
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_LT(relative_error(std::span(flux).subspan(3 * i, 3), field_of_loop(loop, points[i])),
              0.003)
        << describe(points[i]);
  }
}

// The cells give the field near the conductors, and the sum over the currents gives it beyond.
TEST(OpenSpace, TheFieldIsContinuousAlongRaysFromAnyPartOfRandomRails) {
  Random random(4, 0);
  for (int device = 0; device < 3; ++device) {
    const double width = 0.002 + 0.01 * random.uniform();
    const double height = 0.005 + 0.055 * random.uniform();
    const Solved solved(
        {fmt::format("mesh={{builtin: rail, rail_width: {}, rail_height: {}}}", width, height),
         "time=null", "frequencies=[0]", "excitation={current: 1 A}", "sweep=null"});
    const auto& geometry =
        dynamic_cast<const BlockGeometry&>(solved.study.base().problem->geometry());
    std::vector<Point> pairs;
    for (int ray = 0; ray < 200; ++ray) {
      Point near = random.in(geometry.layout().blocks.front().box);
      Point far = near + 0.1 * Vector3{random.uniform(), random.uniform(), 0.5 + random.uniform()};
      for (int halving = 0; halving < 25; ++halving) {
        const Point middle = 0.5 * (near + far);
        (geometry.is_far(middle) ? far : near) = middle;
      }
      pairs.insert(pairs.end(), {near, far});
    }
    const std::vector<double> flux = solved.solution->flux_density(sites_at(pairs, 0, 1));
    for (std::span rest = flux; !rest.empty(); rest = rest.subspan(6))
      EXPECT_LT(relative_error(rest.first(3), rest.subspan(3, 3)), 0.003) << width << ' ' << height;
  }
}

TEST(OpenSpace, ItsFieldsAndTotalsAreThoseOfAVeryLargeBox) {
  const std::vector<std::string> device{
      "mesh={builtin: rail, rail_spacing: 100 mm, rail_height: 100 mm, rail_width: 30 mm}",
      "time=null",
      "frequencies=[50]",
      "excitation={current: 1 A}",
      "sweep=null",
      "probes={bore: [40 mm, 0, 0], side: [40 mm, 120 mm, 20 mm], ahead: [0.3, 0.1, 0.1]}"};
  const auto with = [&](std::vector<std::string> walls) {
    walls.insert(walls.begin(), device.begin(), device.end());
    return Solved(walls);
  };
  const Solved open = with({});
  const Solved boxed = with(
      {"mesh.air_length=10", "mesh.air_width=20", "mesh.air_height=20", "mesh.refinement=1.3"});
  EXPECT_LT(test::probe_error(open.at_probes(), boxed.at_probes(), 2), 0.003);
  EXPECT_LT(relative_error(open.solution->totals()[voltage], boxed.solution->totals()[voltage]),
            0.001);
  const std::vector<Site> far = sites_at(std::vector{Point{0.3, -0.1, 0.1}}, 0, 2);
  EXPECT_LT(relative_error(open.solution->further_fields(far), boxed.solution->further_fields(far)),
            0.003);
  // A wall that is not asked for is not there.
  const Solved walled = with({"mesh.air_length=10"});
  EXPECT_LT(relative_error(walled.solution->totals()[voltage], boxed.solution->totals()[voltage]),
            0.001);
}

TEST(EddyCurrent, FastDiagonalisationGivesWhatTheFactorisationGives) {
  EXPECT_LT(relative_error(Solved({"mesh.order=2"}).at_probes(),
                           Solved({"mesh.order=2", "solver.linear=cholesky"}).at_probes()),
            1e-8);
}

TEST(EddyCurrent, SharedWorkChangesNoResult) {
  const Study study = test::example(
      "rail",
      {"mesh.order=2",
       "sweep.grid={mesh.rail_width: [5 mm, 6 mm], materials.rail.conductivity: [2e7, 4e7], "
       "materials.armature.conductivity: [1e7, 2e7], excitation.scale: [1, -3]}"});
  const auto shared = make_solver(study);
  const std::vector<Site> sites = sites_at(study.base().probes->points, 0, 50);
  for (const auto& group : study.survey().groups) {
    for (const std::size_t index : group) {
      const Case job = study.make_case(index);
      EXPECT_EQ(shared->solve(job)->flux_density(sites),
                make_solver(study)->solve(job)->flux_density(sites))
          << index;
    }
  }
}

}  // namespace
}  // namespace fluxloop
