#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "core/error.h"
#include "plugins/modules.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

constexpr double pi = std::numbers::pi;
constexpr Vector3 earth{30e-6, 8e-6, 40e-6};

struct Solved {
  explicit Solved(const std::vector<std::string>& overrides, const std::string& example = "hull")
      : study(test::example(example, overrides)),
        solution(make_solver(study)->solve(study.base())) {}

  [[nodiscard]] std::vector<double> at(std::span<const Point> points) const {
    return solution->flux_density(sites_at(points, 0, 1));
  }
  [[nodiscard]] std::vector<double> at_probes() const { return at(study.base().probes->points); }
  /// Times mu0.
  [[nodiscard]] Vector3 moment() const {
    const auto totals = solution->totals();
    return mu0 * Vector3{totals[0][0], totals[1][0], totals[2][0]};
  }

  Study study;
  std::unique_ptr<Solution> solution;
};

/// Meshes a geometry of tests/data with Gmsh, and solves it with one material called "steel".
Solved solve_mesh(const std::string& geometry, const std::string& options,
                  const std::string& material, const std::string& unit = "m") {
  const test::Workspace folder;
  const test::Outcome meshed = folder.shell(fmt::format(
      "gmsh -3 '{}' -o m.msh {}", test::source("tests/data/" + geometry).string(), options));
  EXPECT_EQ(meshed.status, 0) << meshed.output;
  return Solved({"sweep=null", "probes=null",
                 fmt::format("mesh={{file: {}, unit: {}}}", (folder / "m.msh").string(), unit),
                 "materials={steel: " + material + "}"});
}

std::vector<Point> on_sphere(double radius) {
  Random random(1, 0);
  std::vector<Point> points(60);
  for (Point& point : points) {
    point = {random.normal(), random.normal(), random.normal()};
    point = (radius / norm(point)) * point;
  }
  return points;
}

/// Outside a sphere the signature is that of a dipole, and inside it is uniform.
void expect_sphere(const Solved& solved, double radius, const Vector3& moment,
                   const Vector3& inside) {
  EXPECT_LT(relative_error(solved.moment(), moment), 0.005);
  // Inside, and a third of a cell from the surface, the cells' own size shows more.
  for (const auto& [distance, tolerance] :
       {std::pair{0.5, 0.01}, {1.1, 0.03}, {1.5, 0.005}, {30.0, 0.005}}) {
    const std::vector<Point> points = on_sphere(distance * radius);
    std::vector<double> expected;
    for (const Point& r : points) {
      const Vector3 field = distance < 1 ? inside
                                         : (1 / (4 * pi * std::pow(norm(r), 3))) *
                                               ((3 * dot(moment, r) / dot(r, r)) * r - moment);
      expected.insert(expected.end(), field.begin(), field.end());
    }
    EXPECT_LT(relative_error(solved.at(points), expected), tolerance) << distance;
  }
}

/// A thin spherical shell whose susceptibility times thickness is `sheet` radii.
void expect_shell(const Solved& solved, double radius, double sheet) {
  const double shielded = 2 * sheet / (3 + 2 * sheet);
  expect_sphere(solved, radius, 4 * pi * std::pow(radius, 3) * shielded * earth, -shielded * earth);
}

TEST(Hull, TheSignatureMatchesAnIntegralEquation) {
  std::vector<double> expected = test::read_vectors(test::source("tests/data/hull/signature.csv"));
  for (double& value : expected) value *= 1e-9;
  EXPECT_LT(relative_error(Solved({}).at_probes(), expected), 0.001);
}

TEST(Hull, TurningItToStarboardBringsNorthToPort) {
  EXPECT_LT(relative_error(Solved({"mesh.refinement=0.5", "excitation.heading=90 deg"}).at_probes(),
                           Solved({"mesh.refinement=0.5",
                                   "excitation.applied_field=[8000 nT, -30000 nT, 40000 nT]"})
                               .at_probes()),
            1e-9);
}

TEST(Hull, ItsScaleIsItsDimensionsWithThePlateKept) {
  EXPECT_LT(
      relative_error(Solved({"mesh={builtin: hull, scale: 0.5, refinement: 0.5}"}).at_probes(),
                     Solved({"mesh={builtin: hull, length: 40, radius: 2, bow_length: 5, "
                             "stern_length: 10, refinement: 0.5}"})
                         .at_probes()),
      1e-4);
}

TEST(ThinShell, ABuiltInSphereMatchesTheClosedForm) {
  expect_shell(
      Solved({"mesh={builtin: hull, length: 8, radius: 4, bow_length: 4, stern_length: 4}"}), 4,
      299 * 0.03 / 4);
}

TEST(ThinShell, ASphereMatchesTheClosedFormInEveryKindOfFile) {
  for (const char* options :
       {"-order 2 -format msh41", "-order 2 -format msh22 -bin", "-order 2 -setnumber air 0 -bin",
        "-order 2 -setnumber air 0 -format msh22 -string 'Mesh.RecombineAll=1;' -2"}) {
    SCOPED_TRACE(options);
    expect_shell(
        solve_mesh("ball.geo", options, "{relative_permeability: 201, thickness: 0.01 mm}", "mm"),
        1e-3, 2);
  }
  expect_shell(
      solve_mesh("hex_ball.geo", "-order 2", "{relative_permeability: 201, thickness: 0.01}"), 1,
      2);
}

TEST(ThinShell, ASphereOfFlatTrianglesMatchesTheClosedFormMoment) {
  const Solved solved = solve_mesh("ball.geo", "-setnumber air 0 -setnumber size 0.1",
                                   "{relative_permeability: 201, thickness: 0.01}");
  EXPECT_LT(relative_error(solved.moment(), 4 * pi * (4.0 / 7) * earth), 0.005);
}

TEST(ThinShell, RemanenceActsAsTheFieldThatWouldInduceIt) {
  const Solved solved =
      solve_mesh("ball.geo", "-order 2",
                 "{relative_permeability: 101, thickness: 0.01, remanence: [3 mT, 0.8 mT, 4 mT]}");
  EXPECT_LT(relative_error(solved.moment(), 2 * 4 * pi * 0.4 * earth), 0.005);
}

TEST(Solid, APermeableSphereMatchesTheClosedForm) {
  const double gain = 3 * 99.0 / 102;
  for (const Solved& solved :
       {solve_mesh("ball.geo", "-order 2 -setnumber solid 1", "{relative_permeability: 100}"),
        solve_mesh("hex_ball.geo", "-order 2 -setnumber solid 1 -format msh22",
                   "{relative_permeability: 100}")}) {
    expect_sphere(solved, 1, 4 * pi / 3 * gain * earth, 2 * gain / 3 * earth);
  }
}

TEST(Solid, AUniformlyMagnetisedSphereMatchesTheClosedForm) {
  const Vector3 remanence{0.3, -0.4, 1.2};
  const Solved solved =
      solve_mesh("ball.geo", "-order 2 -setnumber solid 1", "{remanence: [0.3, -0.4, 1.2]}");
  expect_sphere(solved, 1, 4 * pi / 3 * remanence, 2.0 / 3 * remanence);
}

TEST(Solid, AProlateSpheroidMatchesItsDemagnetisingFactors) {
  const double eccentricity = std::sqrt(1 - 1 / 4.0);
  const double along = (1 - eccentricity * eccentricity) *
                       (std::atanh(eccentricity) - eccentricity) / std::pow(eccentricity, 3);
  Vector3 expected{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    expected[axis] =
        8 * pi / 3 * 499 * earth[axis] / (1 + 499 * (axis == 0 ? along : (1 - along) / 2));
  }
  const Solved solved =
      solve_mesh("ball.geo", "-order 2 -setnumber solid 1 -setnumber length 2 -setnumber air 1.4",
                 "{relative_permeability: 500}");
  EXPECT_LT(relative_error(solved.moment(), expected), 0.005);
}

// A body's polarisability is a symmetric tensor, whatever its shape.
TEST(Ship, ItsResponseIsReciprocalAndSharedWorkChangesNothing) {
  const Study study = test::example(
      "ship",
      {"mesh.refinement=0.5", "excitation={applied_field: [0, 0, 0]}",
       "materials.hull.remanence=null",
       "sweep.grid={excitation.applied_field.0: [0, 1], excitation.applied_field.2: [0, 1]}"});
  const auto solver = make_solver(study);
  const auto vertical = solver->solve(study.make_case(1))->totals();
  const auto lengthwise = solver->solve(study.make_case(2))->totals();
  EXPECT_NEAR(vertical[0][0], lengthwise[2][0], 1e-4 * lengthwise[0][0]);
  EXPECT_GT(std::abs(vertical[0][0]), 1e-3 * lengthwise[0][0]);
  EXPECT_EQ(make_solver(study)->solve(study.make_case(2))->totals(), lengthwise);
}

}  // namespace
}  // namespace fluxloop
