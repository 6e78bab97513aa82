// Every measurement here is synthetic, and every field a formula.
#include "core/comparison.h"

#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "core/alignment.h"
#include "core/error.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

/// The rail's geometry, at two frequencies.
class Harmonic final : public Problem {
 public:
  explicit Harmonic(std::shared_ptr<const Problem> rail) : rail_(std::move(rail)) {}

  const Geometry& geometry() const override { return rail_->geometry(); }
  std::span<const double> times() const override { return frames_; }
  std::span<const double> frequencies() const override { return frequencies_; }
  const Waveform* waveform() const override { return nullptr; }
  double amplitude() const override { return 2; }
  std::vector<Quantity> further_quantities() const override { return {}; }
  Totals totals() const override { return {}; }
  Table probe_table(const Probes&, std::span<const double>) const override { return {}; }
  double finest_scale() const override { return 1; }
  Footprint footprint(double) const override { return {}; }
  GridLines drawing_lines(double) const override { return {}; }
  std::vector<double> work_key() const override { return {}; }
  std::vector<double> source_signals(std::span<const double>) const override { return {}; }

 private:
  std::shared_ptr<const Problem> rail_;
  std::array<double, 4> frames_{0, 1, 2, 3};
  std::array<double, 2> frequencies_{50, 200};
};

/// B at a point and a frame's time.
using Formula = std::function<Vector3(const Point&, double)>;

Prediction predict(const Case& job, const Formula& formula, bool induced) {
  std::vector<double> flux;
  for (const Point& point : job.probes->points) {
    for (const double time : job.problem->times())
      std::ranges::copy(formula(point, time), std::back_inserter(flux));
  }
  return {job, flux, induced};
}

Comparison against_trace(const std::string& text, const Formula& formula,
                         std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(), "validation=null");
  const Study study = test::example("gaussmeter", overrides);
  Observations trace = read_observations({"trace.csv", text}, study.base(), study.validation());
  require_overlap(trace, *study.base().problem, study.validation());
  const Prediction prediction = predict(case_for(study, trace, false), formula, trace.induced);
  return compare(trace, prediction, study.validation());
}

std::string trace_of(const std::function<double(double)>& signal, double first = 0) {
  std::string text = "time_s,Bz_T\n";
  for (double time = first; time < 2.3e-3; time += 7e-6)
    text += fmt::format("{},{}\n", time, signal(time));
  return text;
}

double pulse(double time) {
  return time > 0 ? std::exp(-time / 5e-4) * std::sin(time / 2e-4) : 0;
}

Vector3 pulse_along_z(const Point& /*point*/, double time) {
  return {0, 0, pulse(time)};
}

Vector3 ramp(const Point& /*point*/, double time) {
  return {0, 0, 1e3 * time};
}

TEST(Comparison, ItsFiguresAreThoseWorkedOutByHand) {
  // The model reads 0.4, 0.8, 1.2 and 1.6, so the errors are 0, -0.2, 0.2 and -0.4.
  const std::string text = "time_ms,Bz_T\n0.4,0.4\n0.8,1\n1.2,1\n1.6,2\n3,9\n";
  const Comparison result = against_trace(text, ramp);
  EXPECT_EQ(result.overall.measured_peak, 2);
  EXPECT_NEAR(result.overall.rms_error, std::sqrt(0.24 / 4) / 2, 1e-12);
  EXPECT_NEAR(result.overall.peak_error, 0.2, 1e-12);
  EXPECT_NEAR(*result.overall.correlation, 0.96 / std::sqrt(1.32 * 0.8), 1e-12);
  EXPECT_FALSE(result.overall.passed);
  EXPECT_THAT(result.measured.warnings, Contains(HasSubstr("1 of 5 values lie outside")));
  EXPECT_TRUE(against_trace(text, ramp, {"validation.tolerance=13 %"}).overall.passed);
  EXPECT_FALSE(against_trace(text, ramp, {"validation={tolerance: 13 %, peak_tolerance: 19 %}"})
                   .overall.passed);
  EXPECT_NEAR(against_trace(text, ramp, {"validation.window=[0, 1 ms]"}).overall.peak_error, 0.2,
              1e-12);
}

TEST(Comparison, ACoarseOutputStepCostsNoAccuracy) {
  for (const char* step : {"time.step=0.04 ms", "time.step=0.7 ms", "time.step=2 ms"})
    EXPECT_LT(against_trace(trace_of(pulse), pulse_along_z, {step}).overall.peak_error, 1e-6)
        << step;
}

TEST(Comparison, TheFactorHoldsOnlyFromThePassingTime) {
  const auto passing = [](double time) { return (time >= 3e-4 ? 1.74 : 1) * pulse(time); };
  const auto error = [&](const char* setting) {
    return against_trace(trace_of(passing), pulse_along_z, {setting}).overall.peak_error;
  };
  EXPECT_LT(error("validation={factor: 1.74, passing_time: 0.3 ms}"), 1e-6);
  EXPECT_GT(error("validation={factor: 1.74}"), 0.3);
}

TEST(Comparison, ARandomOffsetIsFoundUnderNoise) {
  Random random(6, 0);
  for (int trial = 0; trial < 8; ++trial) {
    const double offset = 1.6e-3 * (random.uniform() - 0.5);
    const std::string text = trace_of(
        [&](double time) { return pulse(time + offset) + 0.005 * random.normal(); }, -1e-3);
    const Comparison fitted = against_trace(text, pulse_along_z, {"validation.fit_offset=true"});
    EXPECT_NEAR(fitted.time_offset, offset, 1e-6);
    const Comparison given =
        against_trace(text, pulse_along_z, {fmt::format("validation.time_offset={}", offset)});
    EXPECT_NEAR(given.overall.rms_error * given.overall.measured_peak, 0.005, 0.001);
  }
}

TEST(Comparison, AStaticTableWithUnclearColumnsIsNotAskedForTimes) {
  const Study study = test::example("hull");
  const std::string text = "x_m,y_m,z_m,north_nT,east_nT\n0,0,20,1,2\n5,0,20,3,4\n";
  const std::string message = test::input_error([&] {
    std::ignore = read_observations({"survey.csv", text}, study.base(), study.validation());
  });
  EXPECT_THAT(message, HasSubstr("Call them as in Bx_nT"));
  EXPECT_THAT(message, testing::Not(HasSubstr("interval")));
}

TEST(Comparison, AComponentIsPickedOnlyWhereThereIsNoDoubt) {
  const std::string text = "time_ms,B_mT\n0.4,400\n0.8,800\n";
  EXPECT_EQ(against_trace(text, ramp).measured.rows[0].component, Component::z);
  const auto slanted = [](const Point&, double time) {
    return Vector3{600 * time, 0, -800 * time};
  };
  EXPECT_THAT(test::input_error([&] { against_trace(text, slanted); }),
              HasSubstr("--set validation.component=Bz"));
  EXPECT_LT(against_trace(text, slanted, {"validation.component=magnitude"}).overall.peak_error,
            1e-12);
  EXPECT_THAT(against_trace(text, slanted, {"validation.component=Bz"}).measured.warnings,
              Contains(HasSubstr("opposite sign")));
  EXPECT_THAT(
      against_trace("t_ms,By_T\n1,1\n", ramp, {"validation.component=Bz"}).measured.warnings,
      Contains(HasSubstr("\"By_T\" is compared with the model's Bz")));
}

TEST(Comparison, EachProbeIsJudgedAgainstItsOwnPeak) {
  const auto falling = [](const Point& point, double time) {
    return Vector3{0, 0, (point[0] > 0.05 ? 1 : 1e3) * time};
  };
  const Comparison result =
      against_trace("probe,t_ms,Bz_mT\nnear,1,1000\nFAR,1,2\nnear,2,2000\nFAR,2,4\n", falling,
                    {"probes={near: [0.04, 0, 0], far: [0.1, 0, 0]}"});
  EXPECT_LT(result.overall.rms_error, 1e-3);
  EXPECT_FALSE(result.overall.passed);
  EXPECT_THAT(result.groups,
              ElementsAre(Field(&Agreement::passed, true), Field(&Agreement::name, "far")));
  EXPECT_NEAR(result.groups[1].peak_error, 0.5, 1e-12);
}

TEST(Comparison, PointsOfATransientFieldAreComparedAtTheirInstant) {
  const auto growing = [](const Point& point, double time) {
    return Vector3{0, 0, point[0] * time};
  };
  const std::string text = "x_mm,y_mm,z_mm,Bz_uT\n10,0,0,5\n20,0,0,10\n30,0,0,15\n";
  const Comparison result = against_trace(text, growing, {"validation.instant=0.5 ms"});
  EXPECT_THAT(result.groups, ElementsAre(Field(&Agreement::name, "0.0005 s")));
  EXPECT_LT(result.overall.peak_error, 1e-9);
  EXPECT_THAT(test::input_error([&] { against_trace(text, growing); }),
              HasSubstr("validation.instant"));
}

TEST(Comparison, WhatCannotBeComparedIsRefusedWithTheMend) {
  const auto refusal = [](const std::string& text, const std::vector<std::string>& overrides = {}) {
    return test::input_error([&] { against_trace(text, ramp, overrides); });
  };
  EXPECT_THAT(refusal("t_s,Bz_T\n1,1\n2,1\n"), HasSubstr("none falls between 0 and 0.002 s"));
  EXPECT_THAT(refusal("t_ms,Bz_T\n1,0\n"), HasSubstr("is zero"));
  EXPECT_THAT(refusal("t_ms,CH1_V\n1,1\n"),
              HasSubstr("validation.columns: {time: t, value: CH1, factor: NUMBER T/V}"));
  EXPECT_THAT(refusal("t_ms,left_T,right_T\n1,1,1\n"), HasSubstr("more than one value column"));
  EXPECT_THAT(refusal("probe,t_ms,Bz_T\nhoel,1,1\n"),
              HasSubstr("trace.csv:2: the study has no probe"));
  EXPECT_THAT(refusal("t_ms,Bz_T\n1,1\n", {"probes.other=[0, 0, 0]"}),
              HasSubstr("validation.probe=hole"));
  EXPECT_THAT(refusal("x_m,y_m,z_m,t_ms,Bz_T\n75,0,0,1,1\n"), HasSubstr("outside the domain"));
  EXPECT_THAT(refusal("x,y,z,t_ms,Bz_T\n75,0,0,1,1\n"), HasSubstr("needs a unit"));
  EXPECT_THAT(refusal("t_ms,induced_Bz_T\n1,1\n"), HasSubstr("no excitation.applied_field"));
  EXPECT_THAT(refusal("t_ms,Bz_re_T\n1,1\n"), HasSubstr("no frequencies"));
}

class ComparisonOfCases : public testing::Test {
 protected:
  Comparison against(const std::string& text, const Formula& formula) {
    Observations measured = read_observations({"measured.csv", text}, job_, settings_);
    Case question = job_;
    question.probes = std::make_shared<const Probes>(measured.sites);
    return compare(measured, predict(question, formula, measured.induced), settings_);
  }
  void make_harmonic() { job_.problem = std::make_shared<Harmonic>(job_.problem); }

  static std::complex<double> phasor(double x, std::size_t frequency) {
    return std::complex(0.3, -0.4) * x / (1.0 + 9.0 * static_cast<double>(frequency));
  }
  static Vector3 alternating(const Point& point, double frame) {
    const std::complex value = phasor(point[0], static_cast<std::size_t>(frame) / 2);
    return {0, 0, static_cast<int>(frame) % 2 == 0 ? value.real() : value.imag()};
  }

  Case job_ = test::example("gaussmeter", {"excitation.scale=2"}).base();
  ValidationSettings settings_;
};

TEST(Comparison, AComponentThatHoldsNoNumbersIsRefused) {
  EXPECT_THAT(test::input_error([] {
                against_trace("time_us,Bx_mT,Bz_mT\n50,OL,1\n100,OL,2\n150,OL,3\n",
                              [](const Point&, double) { return Vector3{}; });
              }),
              HasSubstr("\"OL\""));
}

TEST_F(ComparisonOfCases, AGaussmetersRmsValuesAndALockInsPhasorsAreComparedAsSuch) {
  make_harmonic();
  for (const bool with_phase : {false, true}) {
    std::string text =
        fmt::format("x_m,y_m,z_m,frequency_Hz,Bz_rms_T{}\n", with_phase ? ",phase_rad" : "");
    for (const double x : {0.01, 0.05, 0.1}) {
      text += fmt::format("{},0,0,200,{}{}\n", x, std::abs(phasor(x, 1)) / std::numbers::sqrt2,
                          with_phase ? fmt::format(",{}", std::arg(phasor(x, 1))) : "");
    }
    const Observations observations = read_observations({"ac.csv", text}, job_, settings_);
    job_.probes = std::make_shared<const Probes>(observations.sites);
    const Comparison comparison =
        compare(observations, predict(job_, alternating, false), settings_);
    EXPECT_LT(comparison.overall.peak_error, 1e-12);
    EXPECT_EQ(comparison.model.size(), with_phase ? 6 : 3);
  }
}

TEST_F(ComparisonOfCases, AValueAtAPhaseIsTheRealPartOfTheTurnedPhasor) {
  make_harmonic();
  std::string text = "x_mm,y_mm,z_mm,frequency_Hz,phase_deg,Bz_mT\n10,0,0,0,0,5\n";
  for (const std::size_t frequency : {0, 1}) {
    for (const double phase : {0, 90, 215}) {
      for (const double x : {0.01, 0.05, 0.1}) {
        const auto turned = phasor(x, frequency) * std::polar(1.0, phase * std::numbers::pi / 180);
        text += fmt::format("{},0,0,{},{},{}\n", 1e3 * x, frequency == 0 ? 50 : 200, phase,
                            1e3 * turned.real());
      }
    }
  }
  const Comparison result = against(text, alternating);
  EXPECT_LT(result.overall.peak_error, 1e-12);
  EXPECT_THAT(result.measured.warnings, ElementsAre(HasSubstr("1 rows at 0 Hz are left out")));
  ASSERT_EQ(result.groups.size(), 6);
  EXPECT_EQ(result.groups[4].name, "200 Hz, 90 deg");
  // The peak at a frequency is that of all its phases.
  EXPECT_NEAR(result.groups[3].measured_peak,
              std::abs((phasor(0.1, 1) * std::polar(1.0, 215 * std::numbers::pi / 180)).real()),
              1e-15);
}

TEST_F(ComparisonOfCases, ATableOfPhasorsIsComparedPartByPart) {
  make_harmonic();
  const std::string head = "probe,frequency_Hz,Bx_re_T,Bx_im_T,By_re_T,By_im_T,Bz_re_T,Bz_im_T\n";
  const Comparison result = against(
      head + "hole,50,0,0,0,0,0.0225,-0.03\nhole,200,0,0,0,0,0.00225,-0.003\n", alternating);
  EXPECT_EQ(result.model.size(), 12);
  EXPECT_LT(result.overall.peak_error, 1e-12);
  EXPECT_THAT(test::input_error([&] { against("frequency_Hz,Bz_T\n50,1\n", alternating); }),
              HasSubstr("has no phase"));
  EXPECT_THAT(test::input_error([&] { against(head + "hole,60,0,0,0,0,1,1\n", alternating); }),
              HasSubstr("the study's frequencies are 50, 200 Hz"));
}

TEST_F(ComparisonOfCases, AnInducedFieldIsTheTotalLessTheAppliedOne) {
  job_.settings.push_back({.key = "excitation.applied_field.1", .number = 1e-6});
  const Waveform& source = *job_.problem->waveform();
  const auto total = [&](const Point&, double time) {
    return Vector3{0, 2e-6 * source.at(time) + 10 * time, 0};
  };
  const std::string rows = "0.4,0.004,0,1\n0.8,0.008,0,1\n";
  const std::string induced = "time_ms,induced_By_T,codes_min_T,codes_max_T\n" + rows;
  EXPECT_LT(against(induced, total).overall.peak_error, 1e-9);
  settings_.field = "total";
  EXPECT_FALSE(against(induced, total).overall.passed);
  settings_.field = "induced";
  EXPECT_LT(against("time_ms,By_T,min_T,max_T\n" + rows, total).overall.peak_error, 1e-9);
  make_harmonic();
  const auto uniform = [](const Point&, double) { return Vector3{0, 3e-6, 0}; };
  EXPECT_LT(against("f_Hz,By_re_uT,By_im_uT\n200,1,3\n", uniform).overall.peak_error, 1e-9);
}

}  // namespace
}  // namespace fluxloop
