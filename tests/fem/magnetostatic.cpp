#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "core/error.h"
#include "core/reduced_model.h"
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

/// The moment of a hollow sphere, and the field inside it, in a field of 1 T.
std::array<double, 2> hollow_sphere(double radius, double thickness, double mu) {
  const double inner = std::pow(radius - thickness / 2, 3);
  const double outer = std::pow(radius + thickness / 2, 3);
  const double below = (2 * mu + 1) * (mu + 2) - 2 * inner / outer * (mu - 1) * (mu - 1);
  return {4 * pi * (2 * mu + 1) * (mu - 1) * (outer - inner) / below, 9 * mu / below};
}

void expect_shell(const Solved& solved, double radius, double thickness, double mu) {
  const auto [moment, inside] = hollow_sphere(radius, thickness, mu);
  expect_sphere(solved, radius, moment * earth, (inside - 1) * earth);
}

// The reference is a sheet with no magnetisation across it, which a very thin plate comes to.
TEST(Hull, TheSignatureMatchesAnIntegralEquation) {
  std::vector<double> expected = test::read_vectors(test::source("tests/data/hull/signature.csv"));
  for (double& value : expected) value *= 1e-9;
  EXPECT_LT(
      relative_error(Solved({"materials.hull={relative_permeability: 299001, thickness: 0.03 mm}",
                             "sweep=null"})
                         .at_probes(),
                     expected),
      0.001);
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
      0.03, 300);
}

TEST(ThinShell, ASphereMatchesTheClosedFormInEveryKindOfFile) {
  for (const char* options :
       {"-order 2 -format msh41", "-order 2 -format msh22 -bin", "-order 2 -setnumber air 0 -bin",
        "-order 2 -setnumber air 0 -format msh22 -string 'Mesh.RecombineAll=1;' -2"}) {
    SCOPED_TRACE(options);
    expect_shell(
        solve_mesh("ball.geo", options, "{relative_permeability: 201, thickness: 0.01 mm}", "mm"),
        1e-3, 1e-5, 201);
  }
  expect_shell(
      solve_mesh("hex_ball.geo", "-order 2", "{relative_permeability: 201, thickness: 0.01}"), 1,
      0.01, 201);
}

TEST(ThinShell, ASphereOfFlatTrianglesMatchesTheClosedFormMoment) {
  const Solved solved = solve_mesh("ball.geo", "-setnumber air 0 -setnumber size 0.1",
                                   "{relative_permeability: 201, thickness: 0.01}");
  EXPECT_LT(relative_error(solved.moment(), hollow_sphere(1, 0.01, 201)[0] * earth), 0.005);
}

TEST(ThinShell, RemanenceActsAsTheFieldThatWouldInduceIt) {
  const Solved solved =
      solve_mesh("ball.geo", "-order 2",
                 "{relative_permeability: 101, thickness: 0.01, remanence: [3 mT, 0.8 mT, 4 mT]}");
  EXPECT_LT(relative_error(solved.moment(), 2 * hollow_sphere(1, 0.01, 101)[0] * earth), 0.005);
}

TEST(ThinShell, ASphereOfAnySteelMatchesTheClosedFormAndSoDoesItsReducedModel) {
  const Study study = test::example(
      "hull", {"mesh={builtin: hull, length: 2, radius: 1, bow_length: 1, stern_length: 1}",
               "sweep=null", "probes=null"});
  const auto solver = make_solver(study);
  const std::vector<Site> sites = sites_at(on_sphere(2), 0, 1);
  Random random(3, 0);
  for (const double mu : {1.05, 2.0, 5.0, 15.0, 300.0, 1e5}) {
    const double thickness = 0.002 + 0.02 * random.uniform();
    const auto with = [&](double factor) {
      return study.vary({{"materials.hull.relative_permeability", mu},
                         {"materials.hull.thickness", factor * thickness}});
    };
    const auto totals = solver->solve(with(1))->totals();
    EXPECT_LT(relative_error(mu0 * Vector3{totals[0][0], totals[1][0], totals[2][0]},
                             hollow_sphere(1, thickness, mu)[0] * earth),
              0.002)
        << mu;
    const auto reduced = dynamic_cast<Projector&>(*solver).teach(nullptr, with(1), nullptr);
    EXPECT_LT(relative_error(reduced->solve(with(1.5))->flux_density(sites),
                             solver->solve(with(1.5))->flux_density(sites)),
              2e-4)
        << mu;
  }
}

TEST(ThinShell, TheFieldOutsideAShieldStaysOutOfIt) {
  const Solved solved({"mesh={builtin: hull, length: 2, radius: 1, bow_length: 1, stern_length: 1}",
                       "materials.hull={relative_permeability: 1e5, thickness: 0.02}", "sweep=null",
                       "probes=null"});
  EXPECT_LT(
      relative_error(solved.at(std::vector{Point{}}), (hollow_sphere(1, 0.02, 1e5)[1] - 1) * earth),
      0.003);
}

/// Of a ring current about the z axis, on that axis.
double on_axis(double current_times_mu0, double ring, double height) {
  return current_times_mu0 * ring * ring / (2 * std::pow(std::hypot(ring, height), 3));
}

Solved solve_disc(const std::string& geometry, const std::string& materials) {
  const test::Workspace folder;
  std::ignore = folder.write(
      "m.geo",
      "SetFactory(\"OpenCASCADE\"); Mesh.ElementOrder = 2; Disk(100) = {0, 0, 0, 1};\n" + geometry);
  EXPECT_EQ(folder.shell("gmsh -3 m.geo").status, 0);
  return Solved({"sweep=null", "probes=null", "excitation=null",
                 fmt::format("mesh={{file: {}, unit: m}}", (folder / "m.msh").string()),
                 "materials=" + materials});
}

TEST(ThinShell, ADiscMagnetisedAcrossItIsARingCurrent) {
  const Solved solved = solve_disc(
      "Physical Surface(\"disc\") = {100}; Mesh.MeshSizeMax = 0.3;\n",
      "{disc: {remanence: [0, 0, 0.2 T], relative_permeability: 1.25, thickness: 2 mm}}");
  for (const double height : {-0.1, 1.0, 10.0}) {
    EXPECT_LT(relative_error(solved.at(std::vector{Point{0, 0, height}}),
                             Vector3{0, 0, on_axis(0.2 * 0.002 / 1.25, 1, height)}),
              0.002)
        << height;
  }
}

// A sphere's moment follows from the applied field at its centre alone.
TEST(ThinShell, ADiscMagnetisedAcrossItMagnetisesASteelBall) {
  const Solved solved = solve_disc(
      "Sphere(1) = {0, 0, 1, 0.7}; Sphere(2) = {0, 0, 0.5, 2.2};\n"
      "BooleanFragments{ Volume{1, 2}; Surface{100}; Delete; }{}\n"
      "Physical Surface(\"disc\") = Surface In BoundingBox{-2, -2, -0.01, 2, 2, 0.01};\n"
      "Physical Volume(\"ball\") = {1}; Physical Volume(\"air\") = {2};\n"
      "Mesh.MeshSizeFromCurvature = 24;\n",
      "{disc: {remanence: [0, 0, 1 T], thickness: 2 mm}, ball: {relative_permeability: 100}}");
  const double induced = 4 * pi * std::pow(0.7, 3) * 99 / 102 * on_axis(0.002, 1, 1);
  EXPECT_NEAR((solved.moment()[2] - 0.002 * pi) / induced, 1, 0.02);
}

// The ball shorts the skin's magnetisation along it, and triples the moment of that across it.
TEST(ThinShell, AMagneticSkinOnASteelBallMatchesTheClosedForm) {
  const test::Workspace folder;
  std::ignore =
      folder.write("m.geo", test::content(test::source("tests/data/ball.geo")) +
                                "Physical Surface(\"skin\") = Abs(Boundary{ Volume{1}; });\n");
  ASSERT_EQ(folder.shell("gmsh -3 m.geo -order 2 -setnumber solid 1").status, 0);
  const Solved solved({"sweep=null", "probes=null", "excitation=null",
                       fmt::format("mesh={{file: {}, unit: m}}", (folder / "m.msh").string()),
                       "materials={steel: {relative_permeability: 100}}",
                       "materials.skin={remanence: [0, 0, 1 T], thickness: 1 mm}"});
  // By reciprocity, the skin times the field that 1 T along z makes at the ball's face.
  const double across = 3 * 100.0 / 102;
  const double along = 3.0 / 102;
  EXPECT_NEAR(solved.moment()[2] / (0.001 * 4 * pi / 3 * (across + 2 * along)), 1, 0.005);
}

TEST(ThinShell, AGapWithinASolidIsRefused) {
  EXPECT_THAT(
      test::input_error([] {
        solve_disc(
            "Sphere(1) = {0, 0, 0, 1.3}; Sphere(2) = {0, 0, 0, 2};\n"
            "BooleanFragments{ Volume{1, 2}; Surface{100}; Delete; }{}\n"
            "Physical Surface(\"gap\") = Surface In BoundingBox{-2, -2, -0.01, 2, 2, 0.01};\n"
            "Physical Volume(\"ball\") = {1}; Physical Volume(\"air\") = {2};\n",
            "{gap: {relative_permeability: 1, thickness: 2 mm}, ball: "
            "{relative_permeability: 100}}");
      }),
      testing::HasSubstr("Mesh that part of it as a thin volume"));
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
