#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "plugins/guarded_model.h"
#include "plugins/modules.h"
#include "tests/support/trained.h"

namespace fluxloop {
namespace {

/// The solver or the guarded reduced model, on the cross-section.
class Stepping : public testing::TestWithParam<bool> {
 protected:
  std::unique_ptr<FieldModel> model_for(const Study& study) {
    if (!GetParam()) return make_solver(study);
    return std::make_unique<GuardedModel>(study, ModelFile(test::trained_section().model()));
  }

  void SetUp() override { stepper_->expect_current(2.5e5); }

  const Study study_ = test::example("rail_section", {"solver.tolerance=1e-6", "tolerance=0.005"});
  const std::unique_ptr<FieldModel> model_ = model_for(study_);
  const std::unique_ptr<Stepper> stepper_ = model_->start(study_.base());
};

INSTANTIATE_TEST_SUITE_P(SolverAndReduced, Stepping, testing::Bool());

/// Follows the example's pulse over some of its samples, and returns B at the probes after each.
std::vector<double> follow(Stepper& stepper, const Waveform& pulse, std::size_t first,
                           std::size_t last, double stretch = 1) {
  std::vector<double> flux;
  for (std::size_t i = first; i < last; ++i) {
    stepper.step(stretch * (pulse.times[i + 1] - pulse.times[i]),
                 Drive::current(pulse.values[i + 1]));
    flux.insert(flux.end(), stepper.flux_density().begin(), stepper.flux_density().end());
  }
  return flux;
}

TEST_P(Stepping, StepsGiveWhatTheWholePulseDoes) {
  const Study sampled = test::example(
      "rail_section", {"solver.tolerance=1e-6", "time={end: 0.995 ms, step: 0.995 ms}"});
  const auto solver = make_solver(study_);
  const auto truth = solver->solve(sampled.base());
  std::ignore = follow(*stepper_, *study_.base().problem->waveform(), 0, 100);
  EXPECT_LT(relative_error(stepper_->flux_density(),
                           truth->flux_density(sites_at(sampled.base().probes->points, 0, 1))),
            GetParam() ? 1e-3 : 1e-4);
  const Terminal now = stepper_->terminal();
  EXPECT_NEAR(now.voltage / truth->totals()[1][0], 1, 1e-3);
  EXPECT_NEAR(now.magnetic_energy / truth->totals()[2][0], 1, 1e-4);
  EXPECT_NEAR((stepper_->powers()[1] + stepper_->powers()[2]) / truth->totals()[3][0], 1, 1e-4);
}

TEST_P(Stepping, AHeldVoltageEndsInOhmsLawForTheConductivitiesOfTheMoment) {
  stepper_->step(1, Drive::voltage(2));
  stepper_->set_conductivities(std::array{0.0, 2e7, 3e7});
  stepper_->step(1, Drive::voltage(2));
  const std::array conductances{2e7 * 0.006 * 0.018, 3e7 * 0.003 * 0.018};
  EXPECT_NEAR(stepper_->terminal().current / (conductances[0] + conductances[1]), 1, 1e-5);
  EXPECT_NEAR(stepper_->powers()[2] / (2 * conductances[1]), 1, 1e-5);
}

TEST_P(Stepping, HalvingAllConductivitiesMidwayOnlySpeedsTimeUp) {
  const Waveform& pulse = *study_.base().problem->waveform();
  std::ignore = follow(*stepper_, pulse, 0, 30);
  const std::vector<double> state = stepper_->save();
  const std::vector<double> plain = follow(*stepper_, pulse, 30, 80);
  stepper_->restore(state);
  stepper_->set_conductivities(std::array{0.0, 5.3e7 / 2, 2.4e7 / 2});
  EXPECT_LT(relative_error(follow(*stepper_, pulse, 30, 80, 0.5), plain), 1e-8);
}

TEST_P(Stepping, ARestoredStateGoesOnAsTheSavedOneDid) {
  const Waveform& pulse = *study_.base().problem->waveform();
  std::ignore = follow(*stepper_, pulse, 0, 20);
  stepper_->set_conductivities(std::array{0.0, 4e7, 1.5e7});
  std::ignore = follow(*stepper_, pulse, 20, 30);
  const std::vector<double> state = stepper_->save();
  const auto other = model_->start(study_.base());
  other->restore(state);
  EXPECT_EQ(other->terminal().voltage, stepper_->terminal().voltage);
  EXPECT_EQ(follow(*other, pulse, 30, 60), follow(*stepper_, pulse, 30, 60));
  EXPECT_THROW(other->restore(std::span(state).subspan(1)), InputError);
  EXPECT_THROW(other->restore({}), InputError);
}

TEST_P(Stepping, NoSeededDriveGetsMoreEnergyOutThanWentIn) {
  Random random(1, 0);
  double supplied = 0;
  double target = 0;
  for (int stretch = 0; stretch < 8; ++stretch) {
    stepper_->set_conductivities(
        std::array{0.0, 3e7 + 2e7 * random.uniform(), 1e7 + 2e7 * random.uniform()});
    const double from = std::exchange(target, 1e5 * random.normal());
    for (int i = 1; i <= 200; ++i) {
      const double before = stepper_->terminal().current;
      stepper_->step(2e-6, Drive::current(std::lerp(from, target, i / 200.0)));
      const Terminal now = stepper_->terminal();
      supplied += 2e-6 * now.mean_voltage * (before + now.current) / 2;
      ASSERT_GE(now.joule_power, 0);
      ASSERT_GE(supplied * (1 + 1e-3), now.magnetic_energy);
    }
  }
}

TEST(GuardedStepping, InMidRunTheSolverGoesOnFromTheSurrogatesStateAndTeachesIt) {
  const auto run = [](FieldModel& model, const Study& study) {
    const Waveform& pulse = *study.base().problem->waveform();
    const auto stepper = model.start(study.base());
    stepper->expect_current(pulse.peak(1));
    std::ignore = follow(*stepper, pulse, 0, 20);
    stepper->set_conductivities(std::array{0.0, 1e6, 5e7});
    return follow(*stepper, pulse, 20, 100);
  };
  const Study study = test::example("rail_section", {"tolerance=0.002"});
  const std::vector<double> truth = run(*make_solver(study), study);
  GuardedModel guard(study, ModelFile(test::trained_section().model()));
  for (int again = 0; again < 2; ++again) {
    EXPECT_LT(relative_error(run(guard, study), truth), 2e-4);
    EXPECT_EQ(guard.tally().hand_overs, 1) << guard.tally().reasons.back();
  }

  const Study strict = test::example("rail_section", {"tolerance=1e-9"});
  GuardedModel unsatisfied(strict, ModelFile(test::trained_section().model()));
  EXPECT_LT(relative_error(run(unsatisfied, strict), truth), 2e-4);
  EXPECT_THAT(unsatisfied.tally().reasons.back(), testing::HasSubstr("keeps the run"));
}

TEST(GuardedStepping, NoSeededRampIsAcceptedWithAWrongFieldAtAProbe) {
  Random random(1, 0);
  int accepted = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const double end = 1e-6 * std::pow(1e3, random.uniform());
    const test::Workspace folder;
    const Study study = test::example(
        "rail_section",
        {"sweep=null",
         "excitation.waveform=" + folder.write("i.csv", fmt::format("t_s,I_A\n0,0\n{:e},1\n", end)),
         fmt::format("time={{end: {0:e}, step: {0:e}}}", end),
         fmt::format("probes={{p: [{}, {}]}}", 0.012 * random.uniform(),
                     0.011 * random.uniform())});
    GuardedModel guard(study, ModelFile(test::trained_section().model()));
    const auto solver = make_solver(study);
    const auto truth =
        solver->solve(study.base())->flux_density(sites_at(study.base().probes->points, 0, 1));
    guard.allow_solver(false);
    try {
      EXPECT_LT(relative_error(guard.flux_at_probes(study.base()), truth), study.tolerance())
          << end;
    } catch (const RunError&) {
      guard.allow_solver(true);
    }
    const auto stepper = guard.start(study.base());
    try {
      if (trial % 2 == 0) stepper->expect_current(1);
      for (int i = 1; i <= 10; ++i) stepper->step(end / 10, Drive::current(i / 10.0));
      if (trial % 2 == 0) stepper->conclude();
    } catch (const Unresolved&) {
      continue;
    }
    ++accepted;
    EXPECT_LT(relative_error(stepper->flux_density(), truth), study.tolerance())
        << end << " s at " << study.base().probes->points[0][0] << ", "
        << study.base().probes->points[0][1] << ": " << stepper->error_estimate();
  }
  EXPECT_GT(accepted, 50);
}

TEST(GuardedStepping, AStateIsRefusedByAModelThatHasLearnedSomethingElse) {
  const Study study = test::example("rail_section", {"probes={bore: [0, 0]}"});
  std::vector<std::unique_ptr<GuardedModel>> guards;
  std::vector<std::unique_ptr<Stepper>> steppers;
  for (const double armature : {1e6, 5e8}) {
    guards.push_back(
        std::make_unique<GuardedModel>(study, ModelFile(test::trained_section().model())));
    steppers.push_back(guards.back()->start(study.base()));
    const Case other = study.vary({{"materials.rail.conductivity", 1e5}});
    std::ignore = guards.back()->solve(other);
    steppers.back()->set_conductivities(std::array{0.0, 5e7, armature});
    steppers.back()->step(0.01, Drive::current(1));
    std::ignore = guards.back()->solve(other);
    EXPECT_EQ(guards.back()->tally().hand_overs, 2);
  }
  EXPECT_THROW(steppers[0]->restore(steppers[1]->save()), InputError);
  EXPECT_THROW(steppers[1]->restore(steppers[0]->save()), InputError);
}

TEST(GuardedStepping, ACurrentTooFastForTheMeshIsNotStepped) {
  const Study study = test::example("rail_section");
  GuardedModel guard(study, ModelFile(test::trained_section().model()));
  const auto stepper = guard.start(study.base());
  const auto ring = [&] {
    for (int i = 1; i < 100; ++i)
      stepper->step(1e-6, Drive::current(std::sin(2 * std::numbers::pi * i / 20)));
  };
  EXPECT_THROW(ring(), Unresolved);
}

}  // namespace
}  // namespace fluxloop
