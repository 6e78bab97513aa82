#include <gmock/gmock.h>

#include "core/result_error.h"
#include "plugins/guarded_model.h"
#include "plugins/modules.h"
#include "tests/support/trained.h"

namespace fluxloop {
namespace {

constexpr const char* rail_key = "materials.rail.conductivity";
constexpr const char* armature_key = "materials.armature.conductivity";
constexpr const char* steel_key = "materials.hull.relative_permeability";

using Values = std::map<std::string, double>;
/// The settings at two shares of their ranges.
using Square = std::function<Values(double, double)>;

Values conductivities(double first, double second) {
  return {{rail_key, 2e7 * std::pow(2.5, first)}, {armature_key, 1e7 * std::pow(2.4, second)}};
}

Values steel_and_heading(double first, double second) {
  return {{steel_key, 50 + 450 * first}, {"excitation.heading", 1.5 * second}};
}

/// A sweep in which both settings rise together, but for a slight scatter.
std::string diagonal(const test::Workspace& folder, const Square& square) {
  std::string table;
  for (const auto& [key, value] : square(0, 0))
    table += key + (key.ends_with("heading") ? "_rad," : ",");
  table.back() = '\n';
  for (int i = 0; i <= 10; ++i) {
    for (const auto& [key, value] : square(i / 10.0, i / 10.0 + 0.003 * (i % 2)))
      table += fmt::format("{},", value);
    table.back() = '\n';
  }
  return fmt::format("sweep={{table: {}}}", folder.write("cases.csv", table));
}

/// Holds a network's answers to the solver's, and returns the share of the cases that it answers.
double share_answered(const Study& study, const std::filesystem::path& model, int count,
                      const std::function<Values(Random&)>& draw) {
  GuardedModel guard(study, ModelFile(model));
  guard.allow_solver(false);
  const auto solver = make_solver(study);
  Random random(1, 0);
  for (int i = 0; i < count; ++i) {
    const Case job = study.vary(draw(random));
    try {
      const std::vector<double> flux = guard.flux_at_probes(job);
      const auto sites = sites_at(job.probes->points, 0, job.problem->times().size());
      const auto truth = solver->solve(job);
      EXPECT_LT(ResultScale(*job.problem, *truth)
                    .worst_difference(sites, truth->flux_density(sites), flux),
                study.tolerance());
    } catch (const RunError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("The solver would answer"));
    }
  }
  return static_cast<double>(guard.tally().answers) / count;
}

void check_diagonal(const std::string& example, const std::vector<std::string>& settings,
                    const Square& square) {
  const test::Workspace tables;
  std::string options = fmt::format("--set '{}'", diagonal(tables, square));
  for (const std::string& setting : settings) options += fmt::format(" --set '{}'", setting);
  const test::Trained trained(example, options + " --set 'surrogates={mlp: {steps: 1500}}'");
  const Study study = test::example(example, settings);
  const auto share_at = [&](int count, double least, double most) {
    return share_answered(study, trained.model("mlp"), count, [&](Random& random) {
      const double offset = std::lerp(least, most, random.uniform());
      const double along = (1 - offset) * random.uniform();
      return random.below(2) == 0 ? square(along, along + offset) : square(along + offset, along);
    });
  };
  EXPECT_GE(share_at(20, 0, 0), 0.9);
  std::ignore = share_at(60, 0, 0.2);
  EXPECT_LT(share_at(20, 0.7, 1), 0.2);
}

TEST(OffTheDesign, ConductivitiesThatRoseTogetherAreAnsweredOnlyTogether) {
  check_diagonal("rail_section", {"tolerance=0.02"}, conductivities);
}

TEST(OffTheDesign, AHeadingIsAnsweredOnlyForSteelThatWasSeenNearIt) {
  check_diagonal("hull", {"mesh.refinement=0.3", "tolerance=0.05"}, steel_and_heading);
}

TEST(OffTheDesign, InsideAFullGridTheNetworkAnswers) {
  const test::Trained trained("rail_section", "--set 'surrogates={mlp: {steps: 1500}}'");
  EXPECT_GE(share_answered(test::example("rail_section"), trained.model("mlp"), 100,
                           [](Random& random) {
                             return Values{
                                 {rail_key, std::lerp(2.92e7, 5.3e7, random.uniform())},
                                 {armature_key, std::lerp(1.32e7, 2.4e7, random.uniform())}};
                           }),
            0.9);
}

TEST(WeakProbe, AStrongOneBesideItDoesNotHideItsError) {
  const std::vector<std::string> early{"sweep=null", "time.end=0.04 ms", "tolerance=1000"};
  for (const char* name : {"features", "reduced"}) {
    const auto estimate = [&](const std::string& probes) {
      std::vector<std::string> settings = early;
      settings.insert(settings.end(), {"mesh.order=3", "probes=" + probes});
      const StoredStudy stored(
          ModelFile(test::source(fmt::format("tests/data/stored/2/{}.h5", name))).file);
      Node document = stored.document(name);
      for (const std::string& setting : settings) apply_override(document, setting);
      const Study study(document, InputFiles(stored.files));
      GuardedModel guard(study,
                         ModelFile(test::source(fmt::format("tests/data/stored/2/{}.h5", name))));
      std::ignore = guard.flux_at_probes(study.base());
      return guard.verdict().error_estimate.value_or(INFINITY);
    };
    const double alone = estimate("{deep: [12 mm, 0]}");
    EXPECT_GT(alone, 3 * estimate("{bore: [0, 0]}")) << name;
    EXPECT_NEAR(estimate("{bore: [0, 0], deep: [12 mm, 0]}"), alone, 0.01 * alone) << name;
  }
}

}  // namespace
}  // namespace fluxloop
