#include <gmock/gmock.h>

#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A survey of one dipole, and fits to it: `bare` does not know the Earth's field, `known` does.
class Surveyed : public test::Workspace {
 public:
  Surveyed() {
    for (const auto& [name, background] :
         {std::pair{"bare", Vector3{}}, std::pair{"known", Vector3{20000, 0, 45000}}}) {
      std::string table = "x_m,y_m,z_m,Bx_nT,By_nT,Bz_nT\n";
      for (const Point& point :
           grid_points({{{-60, -45, -30, -15, 0, 15, 30, 45, 60}, {-20, -10, 0, 10, 20}, {20}}})) {
        const Vector3 field = background + dipole(point);
        table += fmt::format("{},{},{},{},{},{}\n", point[0], point[1], point[2], field[0],
                             field[1], field[2]);
      }
      const test::Outcome outcome =
          run(fmt::format("extrapolate {0} --at {0} --hull-box=-10,10,-2,2,-2,2 --out {1} "
                          "--background {2}nT,0,{3}nT",
                          write("survey.csv", table), name, background[0], background[2]));
      EXPECT_EQ(outcome.status, 0) << outcome.output;
    }
  }

  /// In nT.
  static Vector3 dipole(const Point& point) {
    const Vector3 moment{4e6, 0, 2e6};
    return std::pow(norm(point), -3) *
           ((3 * dot(moment, point) / dot(point, point)) * point - moment);
  }

  /// The ship passes over the sensor, and changes its heading from the first to the last.
  [[nodiscard]] std::string sail(const std::string& options, double first, double last) const {
    std::ignore = write("track.csv", fmt::format("time_s,x_m,y_m,z_m,heading_deg\n0,-10,0,0,{0}\n"
                                                 "1,0,0,0,{0}\n2,10,0,0,{1}\n",
                                                 first, last));
    const std::string study = write("passage.yaml", R"(
physics: magnetostatic
mesh: {builtin: hull, refinement: 0.3}
materials: {hull: {relative_permeability: 300, thickness: 0.03}}
excitation: {applied_field: [20000 nT, 0, 45000 nT]}
probes: {keel: [0, 0, 25]}
loop: {kind: passage, track: track.csv}
)");
    const test::Outcome outcome = run(fmt::format("simulate {} {}", study, options));
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output;
  }

  [[nodiscard]] std::vector<double> result() const {
    return test::read_vectors(*this / "out/loop.csv");
  }
};

const Surveyed& surveyed() {
  static const Surveyed folder;
  return folder;
}

TEST(FitInALoop, APassageAtAHeadingThatItDoesNotKnowIsWhollyTheSolvers) {
  for (const auto& [fit, first, last] :
       {std::tuple{"bare", 0, 0}, std::tuple{"known", 180, 180}, std::tuple{"known", 0, 10}}) {
    std::ignore = surveyed().sail("", first, last);
    const std::vector<double> by_solver = surveyed().result();
    EXPECT_THAT(surveyed().sail(fmt::format("--model {}/models/bayesian.h5", fit), first, last),
                testing::AllOf(HasSubstr("field of its survey"), Not(HasSubstr("answered, and"))));
    EXPECT_LT(relative_error(surveyed().result(), by_solver), 1e-6);
  }
}

TEST(FitInALoop, APassageInTheFieldOfItsSurveyIsOfTheMeasuredShip) {
  EXPECT_THAT(surveyed().sail("--model known/models/bayesian.h5", 0, 0),
              HasSubstr("bayesian answered"));
  std::vector<double> expected;
  for (const double x : {10, 0, -10})
    std::ranges::copy(Surveyed::dipole({x, 0, 25}), std::back_inserter(expected));
  EXPECT_LT(relative_error(surveyed().result(), expected), 0.02);
}

TEST(FitInALoop, SolveGivesTheShipAsItWasMeasuredWhateverTheHeading) {
  const test::Outcome outcome = surveyed().run(
      fmt::format("solve '{}' --set 'probes={{p: [5, 0, 25]}}' --set 'excitation.heading=180 deg' "
                  "--model bare/models/bayesian.h5 --out solved",
                  test::source("examples/hull.yaml").string()));
  EXPECT_THAT(outcome.output, HasSubstr("bayesian answered"));
  EXPECT_LT(relative_error(test::read_vectors(surveyed() / "solved/signature.csv"),
                           Surveyed::dipole({5, 0, 25})),
            0.02);
}

}  // namespace
}  // namespace fluxloop
