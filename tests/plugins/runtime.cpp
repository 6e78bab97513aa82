#include <gmock/gmock.h>

#include <cmath>
#include <future>

#include "fluxloop/model.h"
#include "tests/support/trained.h"

namespace fluxloop::runtime {
namespace {

using testing::HasSubstr;

const Points probes{{0, 0, 0}, {0.007, 0.004, 0}, {0.010, 0.004, 0}};

TEST(Runtime, ItGivesWhatTheCommandLineDoesWithoutTheStudysFiles) {
  const auto& folder = test::trained_section();
  for (const char* name : {"reduced", "mlp"}) {
    ASSERT_EQ(folder
                  .run(fmt::format("solve rail_section.yaml --set materials.rail.conductivity=4e7 "
                                   "--out cli --model out/models/{}.h5",
                                   name))
                  .status,
              0);
    std::filesystem::rename(folder / "pulse.csv", folder / "gone.csv");
    Model model(folder.model(name));
    std::filesystem::rename(folder / "gone.csv", folder / "pulse.csv");
    model.set("materials.rail.conductivity", 4e7);
    const Answer answer = model.evaluate(probes);
    EXPECT_LT(relative_error(answer.flux_density, test::read_vectors(folder / "cli/probes.csv")),
              1e-7);
    EXPECT_GT(answer.error_estimate, 0);
    EXPECT_EQ(model.hand_overs(), 0);
  }
}

TEST(Runtime, ANewWaveformIsTheReducedModelsToAnswerAndTheSolversForANetwork) {
  std::vector<std::vector<double>> answers;
  for (const char* name : {"reduced", "mlp"}) {
    Model model(test::trained_section().model(name));
    model.set("time.end", 1e-3);
    model.set_waveform({0, 1e-3}, {0, 1e5});
    answers.push_back(model.evaluate(probes).flux_density);
    EXPECT_EQ(model.hand_overs(), answers.size() - 1);
    model.allow_solver(false);
    EXPECT_EQ(fluxloop_evaluate(model.get(), 1, probes[0].data(), 0, nullptr, nullptr),
              answers.size() == 1 ? FLUXLOOP_OK : FLUXLOOP_FAILED);
  }
  EXPECT_THAT(fluxloop_error(), HasSubstr("the waveform is another"));
  EXPECT_EQ(answers[0].size(), 3 * 3 * 25);
  EXPECT_LT(relative_error(answers[0], answers[1]), 1e-3);
}

TEST(Runtime, EveryMistakeIsAStatusWithAMessageAndLeavesTheModelUsable) {
  Model owner(test::trained_section().model());
  fluxloop_model* model = owner.get();
  const std::vector<double> expected = owner.evaluate(probes).flux_density;
  const auto expect_refusal = [](int status, const char* cause) {
    EXPECT_EQ(status, FLUXLOOP_BAD_INPUT) << cause;
    EXPECT_THAT(fluxloop_error(), HasSubstr(cause));
  };
  std::array<double, 4> room{};
  fluxloop_model* other = model;
  expect_refusal(fluxloop_load("absent.h5", &other), "absent.h5");
  EXPECT_EQ(other, nullptr);
  expect_refusal(fluxloop_load(nullptr, &other), "NULL");
  expect_refusal(fluxloop_step_current(nullptr, 1, 1, nullptr), "NULL");
  expect_refusal(fluxloop_step_current(model, 1, 1, nullptr), "not been started");
  expect_refusal(fluxloop_evaluate(model, 1, probes[0].data(), room.size(), room.data(), nullptr),
                 "room for 150");
  expect_refusal(
      fluxloop_evaluate(model, 1, std::array<double, 3>{NAN, 0, 0}.data(), 0, nullptr, nullptr),
      "outside the domain");
  expect_refusal(fluxloop_evaluate(model, SIZE_MAX, probes[0].data(), 0, nullptr, nullptr),
                 "limit");
  expect_refusal(fluxloop_save(model, test::trained_section().model().c_str()), "exists");
  owner.start(probes);
  expect_refusal(fluxloop_step_current(model, -1, 1, nullptr), "positive length");
  expect_refusal(fluxloop_step_voltage(model, 1e-6, INFINITY, nullptr), "finite");
  expect_refusal(fluxloop_set_conductivity(model, "rial", 1e7), "Did you mean \"rail\"");
  expect_refusal(fluxloop_set_conductivity(model, "rail", NAN), "out of range");
  expect_refusal(fluxloop_restore_state(model, room.size(), room.data()), "no state");
  owner.set("excitation.scael", 2);
  expect_refusal(fluxloop_times(model, 0, nullptr, nullptr), "Did you mean \"scale\"");
  owner.set("excitation.scael", "null");
  EXPECT_EQ(owner.evaluate(probes).flux_density, expected);
}

TEST(Runtime, ThreadsGetTheAnswersOfOneFromASharedModelAndFromTheirOwn) {
  const std::string path = test::trained_section().model();
  Model shared(path);
  const auto work = [&](int seed) {
    Model own(path);
    own.set("materials.armature.conductivity", seed % 2 == 0 ? 2e7 : 1e5);
    std::vector<double> flux = own.evaluate(probes).flux_density;
    for (int i = 0; i < 20; ++i)
      flux.push_back(shared.evaluate({{0.001 * i, 0.001 * seed, 0}}).flux_density[31]);
    return flux;
  };
  std::vector<std::future<std::vector<double>>> threads;
  for (int seed = 0; seed < 6; ++seed)
    threads.push_back(std::async(std::launch::async, work, seed));
  for (int seed = 0; seed < 6; ++seed) EXPECT_EQ(threads[seed].get(), work(seed));
}

TEST(Runtime, AFitToAMeasurementCanBeEvaluatedWhereItWasTested) {
  Model model(test::source("tests/data/stored/1/bayesian.h5"));
  model.set("tolerance", 0.2);
  std::vector<double> flux = model.evaluate({{-22.5, -10, 20}}).flux_density;
  for (double& value : flux) value *= 1e9;
  EXPECT_LT(relative_error(flux, std::span<const double>(test::read_vectors(test::source(
                                                             "tests/data/hull/signature.csv")))
                                     .subspan(45, 3)),
            0.05);
  EXPECT_THROW(std::ignore = model.evaluate({{0, 0, 0}}), Error);
  EXPECT_THROW(model.start(), Error);
}

}  // namespace
}  // namespace fluxloop::runtime
