#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "plugins/guarded_model.h"
#include "plugins/modules.h"
#include "tests/support/trained.h"

namespace fluxloop {
namespace {

using testing::HasSubstr;

constexpr const char* rail_key = "materials.rail.conductivity";
constexpr const char* armature_key = "materials.armature.conductivity";

std::vector<double> at_probes(const Solution& solution, const Case& job) {
  return solution.flux_density(sites_at(job.probes->points, 0, job.problem->times().size()));
}

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

std::string waveform(const test::Workspace& folder, const std::function<double(double)>& current) {
  std::string table = "t_s,I_A\n";
  for (int i = 0; i <= 1000; ++i)
    table += fmt::format("{:.8e},{:.8e}\n", 2e-6 * i, current(2e-6 * i));
  return "excitation.waveform=" + folder.write("other.csv", table);
}

TEST(Reduced, InThreeDimensionsItGivesAllThatTheSolverDoesForNewMaterialsWaveformsTimesAndPoints) {
  const test::Trained trained(
      "rail", "--set mesh.order=3 --set dataset.points=10 --set surrogates.mlp=null");
  const auto solver = make_solver(test::example("rail", {"mesh.order=3"}));
  for (const auto& shape : std::vector<std::function<double(double)>>{
           [](double t) { return 1e8 * t; },
           [](double t) {
             return 1e5 * std::exp(-800 * t) * std::sin(2 * std::numbers::pi * 3000 * t);
           }}) {
    // The ringing is too fast for this mesh at the weak probes, for which the guard would take a
    // finer one. The basis is held to the solver on its own mesh.
    const Study study = test::example(
        "rail", {"mesh.order=3", waveform(trained, shape), "time={end: 1.7 ms, step: 33 us}",
                 "solver.tolerance=1e-6", "tolerance=10", "probes.far=[0.2, -0.06, 0.05]",
                 fmt::format("{}=4.1e7", rail_key), fmt::format("{}=1.5e7", armature_key)});
    const Case& job = study.base();
    GuardedModel guard(study, ModelFile(trained.model()));
    const auto answer = guard.solve(job);
    const auto truth = solver->solve(job);
    EXPECT_EQ(guard.verdict().answered_by, "reduced");
    const std::size_t frames = job.problem->times().size();
    for (const Point& point : job.probes->points) {
      const auto sites = sites_at({&point, 1}, 0, frames);
      EXPECT_LT(relative_error(answer->flux_density(sites), truth->flux_density(sites)), 1e-3);
    }
    const auto sites = sites_at(job.probes->points, 0, frames);
    for (std::size_t i = 0; i < 3; ++i) {
      const auto quantities = job.problem->further_quantities();
      EXPECT_LT(relative_error(pick_quantity(answer->further_fields(sites), quantities, i),
                               pick_quantity(truth->further_fields(sites), quantities, i)),
                2e-3)
          << i;
    }
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_LT(relative_error(answer->totals()[i], truth->totals()[i]), 1e-3);
  }
}

TEST(Reduced, NoAnswerIsWorseThanItsEstimateAndHandOversDieOut) {
  const std::string before = test::content(test::trained_section().model());
  const Study study = test::example("rail_section", {"tolerance=0.002", "solver.tolerance=1e-6"});
  GuardedModel guard(study, ModelFile(test::trained_section().model()));
  const auto solver = make_solver(study);
  std::size_t early = 0;
  for (int round = 0; round < 2; ++round) {
    early = guard.tally().hand_overs;
    Random random(1, 0);
    for (int query = 0; query < 40; ++query) {
      const Case job = study.vary({{rail_key, log_uniform(random, 1e4, 5e7)},
                                   {armature_key, log_uniform(random, 1e4, 5e7)}});
      const std::vector<double> flux = guard.flux_at_probes(job);
      EXPECT_LE(relative_error(flux, at_probes(*solver->solve(job), job)),
                guard.verdict().error_estimate.value_or(0) + 1e-5);
    }
  }
  EXPECT_GT(early, 2);
  EXPECT_LT(early, 20);
  EXPECT_EQ(guard.tally().hand_overs, early);
  EXPECT_EQ(test::content(test::trained_section().model()), before);
}

TEST(Reduced, ItRelievesANetworkThatKeepsHandingOver) {
  const Study study = test::example("rail_section");
  GuardedModel guard(study, ModelFile(test::trained_section().model("mlp")));
  const auto solver = make_solver(study);
  Random random(3, 0);
  for (int i = 0; i < 20; ++i) {
    const Case job = study.vary({{rail_key, log_uniform(random, 1e7, 2e7)}, {armature_key, 1e7}});
    EXPECT_LT(relative_error(guard.flux_at_probes(job), at_probes(*solver->solve(job), job)), 1e-3);
    if (i < 3 || i > 5) {
      EXPECT_EQ(guard.verdict().answered_by, i < 3 ? "fem" : "mlp+reduced")
          << guard.verdict().hand_over;
    }
  }

  EXPECT_EQ(guard.tally().lessons, 0);
}

TEST(Reduced, WhatItHasLearnedIsSavedBesideTheUsersFile) {
  const auto& folder = test::trained_section();
  const std::string command =
      fmt::format("solve rail_section.yaml --set {}=1e5 --out far --model ", armature_key);
  const test::Outcome first = folder.run(command + "out/models/reduced.h5");
  EXPECT_EQ(first.status, 0);
  EXPECT_THAT(first.output, HasSubstr("The solver answered"));
  const std::vector<double> by_solver = test::read_vectors(folder / "far/probes.csv");
  const test::Outcome second = folder.run(command + "far/models/reduced.enriched.h5");
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.output, HasSubstr("reduced answered"));
  EXPECT_LT(relative_error(test::read_vectors(folder / "far/probes.csv"), by_solver), 1e-3);
}

TEST(Reduced, AnotherDeviceOrAPulseTooShortForItsMeshGoesToTheSolver) {
  const auto& folder = test::trained_section();
  const std::string spike =
      "excitation.waveform=" + folder.write("spike.csv", "t_us,I_A\n0,0\n2,1\n4,0\n10,0\n");
  for (const auto& [example, changes, cause] :
       std::vector<std::tuple<std::string, std::vector<std::string>, std::string>>{
           {"rail_section", {"mesh.rail_width=7 mm"}, "mesh.rail_width"},
           {"rail_section", {"mesh.order=4"}, "mesh.order"},
           {"rail_section", {spike, "time={end: 10 us, step: 1 us}"}, "skin depth"},
           {"rail", {}, "mesh.builtin"},
           {"hull", {}, "physics"}}) {
    const Study study = test::example(example, changes);
    GuardedModel guard(study, ModelFile(folder.model()));
    guard.allow_solver(false);
    EXPECT_THAT([&] { std::ignore = guard.solve(study.base()); },
                testing::ThrowsMessage<RunError>(HasSubstr(cause)));
  }
}

TEST(Reduced, ASweepOfTheGeometryIsRefusedBeforeAnyCaseIsSolved) {
  const test::Outcome outcome = test::trained_section().run(
      "run rail.yaml --out none --set 'sweep.grid={mesh.rail_width: [5mm, 6mm, 7mm]}'");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, HasSubstr("cannot follow the sweep of mesh.rail_width"));
}

TEST(Reduced, ADamagedFileIsRefusedOrUnharmed) {
  const auto& folder = test::trained_section();
  const std::string whole = test::content(folder.model());
  const Study study = test::example("rail_section");
  const auto answer = [&](const std::filesystem::path& path) {
    return GuardedModel(study, ModelFile(path)).flux_at_probes(study.base());
  };
  const std::vector<double> expected = answer(folder.model());
  Random random(1, 0);
  int refused = 0;
  for (int trial = 0; trial < 200; ++trial) {
    std::string bytes = whole;
    bytes[random.below(trial % 2 == 0 ? bytes.size() : bytes.size() / 20)] ^= 0x10;
    const std::string path = folder.write(fmt::format("broken{}.h5", trial), bytes);
    refused += test::input_error([&] { EXPECT_EQ(answer(path), expected); }).empty() ? 0 : 1;
    std::filesystem::remove(path);
  }
  EXPECT_GT(refused, 20);
}

TEST(Reduced, AHullFollowsScaleSteelAndSourcesAndLeavesThePlatingToTheSolver) {
  const test::Trained trained(
      "hull",
      "--set dataset.points=50 --set surrogates.mlp=null --set "
      "'sweep.grid={materials.hull.relative_permeability: [100, 200, 300]}'");
  const Study study = test::example("hull");
  GuardedModel guard(study, ModelFile(trained.model()));
  // The reference is a sheet with no magnetisation across it, which a very thin plate comes to.
  const Case sheet = study.vary(
      {{"materials.hull.relative_permeability", 299'001}, {"materials.hull.thickness", 3e-5}});
  EXPECT_LT(relative_error(guard.flux_at_probes(sheet),
                           [] {
                             std::vector<double> flux =
                                 test::read_vectors(test::source("tests/data/hull/signature.csv"));
                             for (double& value : flux) value *= 1e-9;
                             return flux;
                           }()),
            1e-3);
  const auto solver = make_solver(study);
  Case job = study.vary({{"mesh.scale", 0.8},
                         {"materials.hull.relative_permeability", 130},
                         {"materials.hull.remanence.1", 0.004},
                         {"excitation.heading", 2}});
  const auto truth = solver->solve(job);
  EXPECT_LT(relative_error(guard.flux_at_probes(job), at_probes(*truth, job)), 1e-3);
  EXPECT_NEAR(guard.solve(job)->totals()[1][0] / truth->totals()[1][0], 1, 1e-3);
  EXPECT_EQ(guard.tally().hand_overs, 0);

  job.probes = std::make_shared<const Probes>(Probes{{"inside"}, {{0, 0, 1}}});
  EXPECT_EQ(guard.flux_at_probes(job), at_probes(*truth, job));
  EXPECT_THAT(guard.verdict().hand_over, HasSubstr("of the steel"));
}

}  // namespace
}  // namespace fluxloop
