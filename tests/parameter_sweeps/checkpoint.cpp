#include "parameter_sweeps/checkpoint.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/files.h"
#include "parameter_sweeps/hold_out.h"
#include "parameter_sweeps/sweep.h"
#include "plugins/modules.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

/// Trains a surrogate on a dataset. In a relay, a new trainer takes over from the checkpoint after
/// every case and every step.
class Course {
 public:
  Course(const Study& study, const SurrogateSettings& surrogate, const test::Workspace& folder,
         bool is_relay)
      : study_(&study),
        surrogate_(&surrogate),
        checkpoint_(folder / "", surrogate.name, "key"),
        is_relay_(is_relay),
        trainer_(make_trainer(study, surrogate, hold_out(study))) {}

  /// Returns the steps that all the trainers took.
  int train(const Dataset& dataset, const std::filesystem::path& model) {
    int steps = 0;
    for (const std::size_t index : dataset.stream_order()) {
      trainer_->consume(index, study_->make_case(index), dataset.snapshots(index));
      for (hand_over(); trainer_->step(); hand_over()) ++steps;
    }
    while (!finishes(steps)) hand_over();
    hand_over();
    const TrainingOutcome outcome =
        trainer_->finish([](double) { ADD_FAILURE() << "a further step"; });
    // Else no basis would have grown from a restored one.
    if (outcome.figures.contains("basis")) {
      EXPECT_GE(outcome.figures.at("basis").at("lessons"), 2);
    }
    const auto file = hdf5::Object::create(model, "model", 1);
    trainer_->save(file);
    file.write("curve", outcome.curve.training);
    for (const auto& [set, figures] : outcome.figures) {
      for (const auto& [name, value] : figures) file.write(set + ' ' + name, {&value, 1});
    }
    return steps;
  }

 private:
  struct Interruption {};

  bool finishes(int& steps) {
    try {
      trainer_->finish([&](double /*share*/) {
        ++steps;
        if (is_relay_) throw Interruption();
      });
    } catch (const Interruption&) {
      return false;
    }
    return true;
  }

  void hand_over() {
    if (!is_relay_) return;
    const auto exchange = [&](TrainerState& state) {
      dynamic_cast<Resumable&>(*trainer_).exchange(state);
    };
    checkpoint_.keep(exchange);
    trainer_ = make_trainer(*study_, *surrogate_, hold_out(*study_));
    ASSERT_TRUE(checkpoint_.restore(exchange));
  }

  const Study* study_;
  const SurrogateSettings* surrogate_;
  Checkpoint checkpoint_;
  bool is_relay_;
  std::unique_ptr<Trainer> trainer_;
};

void expect_relays_to_change_nothing(const Study& study, int steps) {
  const test::Workspace folder;
  const World world;
  CaseStore store(world, study, folder / "");
  const auto make_model = [&] { return make_solver(study); };
  ASSERT_THAT(sweep(world, store, make_model, {}, folder / "d.h5").failures, testing::IsEmpty());
  const Dataset dataset(folder / "d.h5");
  for (const SurrogateSettings& surrogate : study.surrogates()) {
    SCOPED_TRACE(surrogate.name);
    EXPECT_EQ(Course(study, surrogate, folder, false).train(dataset, folder / "alone.h5"), steps);
    EXPECT_EQ(Course(study, surrogate, folder, true).train(dataset, folder / "relay.h5"), steps);
    const test::Outcome comparison = folder.shell("h5diff alone.h5 relay.h5");
    EXPECT_EQ(comparison.status, 0) << comparison.output;
  }
}

Study small_section(const std::string& surrogates) {
  return test::example("rail_section",
                       {"sweep.grid={excitation.scale: [1, 2], materials.rail.conductivity: [1e7, "
                        "2e7, 3.3e7, 5e7]}",
                        "mesh.order=2", "dataset.points=20", "surrogates=" + surrogates});
}

TEST(Relay, OfNetworksTakesEachStepOnceAndEndsWithTheSameModel) {
  const std::string small = "method: mlp, steps: 50, width: 8, batch: 64, reservoir: 1500";
  expect_relays_to_change_nothing(
      small_section(fmt::format(
          "{{soap: {{{0}, cases: 4}}, features: {{{0}, physics: {{weight: 0.2}}}}, plain: {{{0}, "
          "inputs: plain, output: potential, activation: tanh, optimiser: adam, test_share: 0.2, "
          "cases: 3, physics: {{weight: 0.2}}}}}}",
          small)),
      50);
}

TEST(Relay, OfReducedBasesEndsWithTheSameModel) {
  expect_relays_to_change_nothing(small_section("{reduced: {accuracy: 5e-4}}"), 0);
  expect_relays_to_change_nothing(
      test::example("hull",
                    {"sweep={grid: {materials.hull.relative_permeability: [20, 100, 400, 3000]}}",
                     "mesh.refinement=0.5", "surrogates={reduced: {accuracy: 5e-4}}"}),
      0);
}

TEST(Checkpoint, IsNeverReadIfDamagedAnywhereOrOfAnotherKey) {
  const test::Workspace folder;
  const Checkpoint checkpoint(folder / "", "name", "key");
  std::vector<float> values(300, 1.5);
  const auto exchange = [&](TrainerState& state) { state(values); };
  EXPECT_FALSE(checkpoint.restore(exchange));
  checkpoint.keep(exchange);
  const std::string whole = test::content(checkpoint.path());
  values.clear();
  for (std::size_t at = 0; at < whole.size(); at += 7) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    for (const std::string& content : {damaged, whole.substr(0, at)}) {
      write_file(checkpoint.path(), content);
      EXPECT_THROW(std::ignore = checkpoint.restore(exchange), InputError);
    }
  }
  const Checkpoint other(folder / "", "name", "other key");
  write_file(other.path(), whole);
  EXPECT_THROW(std::ignore = other.restore(exchange), InputError);
  EXPECT_THAT(values, testing::IsEmpty());
  write_file(checkpoint.path(), whole);
  EXPECT_TRUE(checkpoint.restore(exchange));
  EXPECT_EQ(values, std::vector<float>(300, 1.5));
}

}  // namespace
}  // namespace fluxloop
