// The loops and a held voltage on seeded networks of a few modes, which need no mesh. Their exact
// course is a matrix exponential.
#include <gmock/gmock.h>

#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "core/projected_stepper.h"
#include "core/random.h"
#include "tests/support/workspace.h"

namespace fluxloop {
namespace {

using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
using Vector = Eigen::Matrix<long double, Eigen::Dynamic, 1>;

constexpr double rail_conductivity = 5.3e7;
constexpr double armature_conductivity = 2.4e7;

double between(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

Matrix exponential(const Matrix& matrix) {
  const int halvings = std::max(0, std::ilogb(matrix.norm()) + 4);
  const Matrix small = matrix / std::ldexp(1.0L, halvings);
  // This is the exponential less one, so that slow modes keep their digits beside fast ones.
  Matrix change = small;
  Matrix term = small;
  for (int order = 2; order < 14; ++order) change += term = term * small / order;
  for (int i = 0; i < halvings; ++i) change = 2 * change + change * change;
  return change + Matrix::Identity(matrix.rows(), matrix.cols());
}

/// A device with V = R I + w . z', where tau z' + z = w I for each mode.
struct Network {
  Network(Random& random, double shortest, double longest)
      : resistance(between(random, 1e-5, 1e-3)) {
    for (Eigen::Index k = 0; k < taus.size(); ++k) {
      taus[k] = between(random, shortest, longest);
      weights[k] = std::sqrt(between(random, 1e-9, 1e-6));
    }
  }

  [[nodiscard]] SteppingData data() const {
    SteppingData data{.probes = Eigen::MatrixXd(0, taus.size()),
                      .conductivities = {0, 1},
                      .resolved_scale = 1e-12};
    Eigen::VectorXd diagonal(taus.size() + 1);
    diagonal << taus, 1 / resistance;
    data.equations = {{diagonal.asDiagonal()}, Eigen::VectorXd::Ones(1), weights};
    return data;
  }

  /// Of the state: each z, the source's voltage, and the current if an inductor carries it.
  struct Equations {
    Matrix rates;
    Vector current;
    Vector voltage;
  };

  [[nodiscard]] Equations in_series(const Drive& drive) const {
    const Eigen::Index modes = taus.size();
    const Vector pulls = weights.cast<long double>().cwiseQuotient(taus.cast<long double>());
    const long double fastest = resistance + pulls.dot(weights.cast<long double>());
    Vector induced = Vector::Zero(modes + 2);
    induced.head(modes) = pulls;
    const Vector push = induced + Vector::Unit(modes + 2, modes);
    Equations all{Matrix::Zero(modes + 2, modes + 2), push / (fastest + drive.resistance)};
    if (drive.inductance > 0) {
      all.current = Vector::Unit(modes + 2, modes + 1);
      all.rates.row(modes + 1) =
          (push - (fastest + drive.resistance) * all.current) / drive.inductance;
    }
    all.voltage = fastest * all.current - induced;
    all.rates.row(modes) = -drive.elastance * all.current;
    all.rates.topRows(modes) = pulls * all.current.transpose();
    all.rates.diagonal().head(modes) -= taus.cast<long double>().cwiseInverse();
    return all;
  }

  double resistance;
  Eigen::VectorXd taus = Eigen::VectorXd(5);
  Eigen::VectorXd weights = Eigen::VectorXd(5);
};

class NetworkModel final : public FieldModel {
 public:
  explicit NetworkModel(SteppingData data, double tolerance = INFINITY)
      : data_(std::move(data)), tolerance_(tolerance) {}

  std::unique_ptr<Solution> solve(const Case& /*job*/) override { return nullptr; }
  std::unique_ptr<Stepper> start(const Case& /*job*/) override {
    return std::make_unique<ProjectedStepper>(data_, tolerance_);
  }

 private:
  SteppingData data_;
  double tolerance_;
};

/// The largest difference, against the largest of the true values or `size`.
double error_of(std::span<const double> values, std::span<const double> truth, double size = 0) {
  double error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    error = std::max(error, std::abs(values[i] - truth[i]));
    size = std::max(size, std::abs(truth[i]));
  }
  return error / size;
}

double figure(const LoopResult& result, const std::string& name) {
  return std::map(result.figures.begin(), result.figures.end()).at(name);
}

LoopResult discharge(FieldModel& model, const Drive& drive, double end, double step) {
  const Study study = test::example(
      "circuit",
      {"mesh={builtin: rail_section}", fmt::format("time={{end: {}, step: {}}}", end, step),
       fmt::format("loop={{kind: circuit, capacitance: {}, voltage: {}, resistance: {}, "
                   "inductance: {}}}",
                   1 / drive.elastance, drive.value, drive.resistance, drive.inductance)});
  return study.loop()->run(study, model);
}

TEST(TimeError, SeededCircuitsFollowTheirExactCourse) {
  Random random(1, 0);
  double worst = 0;
  for (int trial = 0; trial < 200; ++trial) {
    // Every other network has hardly any eddy currents, and rings for long.
    Network network(random, 1e-13, trial % 2 == 0 ? 1e-1 : 1e-11);
    if (trial % 4 == 1) network.resistance = 1e-9;
    const Drive drive{Drive::Kind::voltage, 100, trial % 3 == 0 ? between(random, 1e-4, 1e4) : 0,
                      trial % 5 < 3 ? between(random, 1e-10, 1e-3) : 0, between(random, 1, 1e8)};
    const double inductance = drive.inductance + network.weights.squaredNorm();
    const double end = between(random, 0.1, 3e4) * std::sqrt(inductance / drive.elastance);
    const double step = end / std::round(between(random, 1, 300));
    NetworkModel model(network.data());
    const LoopResult result = discharge(model, drive, end, step);

    const Network::Equations exact = network.in_series(drive);
    const Matrix onward = exponential(exact.rates * step);
    Vector state = drive.value * Vector::Unit(exact.current.size(), network.taus.size());
    std::vector<double> currents;
    std::vector<double> voltages;
    const auto& columns = result.tables[0].columns;
    while (currents.size() < columns[0].numbers.size()) {
      state = onward * state;
      currents.push_back(static_cast<double>(exact.current.dot(state)));
      voltages.push_back(static_cast<double>(exact.voltage.dot(state)));
    }
    const double error =
        std::max(error_of(columns[1].numbers, currents, 1e-2 * figure(result, "peak_current_A")),
                 error_of(columns[2].numbers, voltages, 1e-3 * drive.value));
    worst = std::max(worst, error);
    EXPECT_LT(error, 1e-4) << trial;
    EXPECT_LT(figure(result, "energy_imbalance"), 2e-4) << trial;
  }
  RecordProperty("worst", fmt::format("{:.2g}", worst));
}

TEST(TimeError, ThePeakOfADampedSineIsFoundBetweenTheOutputs) {
  Random random(2, 0);
  for (const double damping : {0.0, 1e-3, 0.3, 0.999999}) {
    Network network(random, 1e-14, 1e-13);
    network.resistance = 1e-12;
    const double impedance = std::sqrt(network.weights.squaredNorm() * 1e6);
    NetworkModel model(network.data());
    const double peak = figure(
        discharge(model, {Drive::Kind::voltage, 1, 2 * damping * impedance, 0, 1e6}, 1e-3, 1e-3),
        "peak_current_A");
    const double lost = damping * std::acos(damping) / std::sqrt(1 - damping * damping);
    EXPECT_NEAR(peak * impedance / std::exp(-lost), 1, 2e-4) << damping;
  }
}

TEST(TimeError, ARingingStopsTheRunAtTheLimitOnlyIfItHasNotDiedDown) {
  Random random(3, 0);
  Network network(random, 1e-16, 1e-15);
  network.resistance = 1e-12;
  NetworkModel model(network.data());
  EXPECT_NEAR(figure(discharge(model, {Drive::Kind::voltage, 1, 0.1, 1e-5, 1e6}, 1e4, 1e3),
                     "resistor_heat_J"),
              0.5e-6, 1e-10);
  EXPECT_THAT(
      [&] {
        discharge(model, {Drive::Kind::voltage, 1, 0, 1e-5, 1e6}, 1e4, 1e3);
      },
      testing::ThrowsMessage<RunError>(testing::HasSubstr("Shorten time.end")));
}

TEST(TimeError, AModelWhoseInductanceIsInDoubtGivesUpALongRinging) {
  Random random(4, 0);
  Network network(random, 1e-14, 1e-13);
  network.resistance = 1e-12;
  network.weights << 1e-3, 1e-3, 1e-3, 1e-3, 2e-5;
  SteppingData data = network.data();
  data.inner_fields = Eigen::MatrixXd::Identity(5, 4);
  data.inner_potentials = Eigen::MatrixXd::Identity(1, 1);
  data.anchors.count = 1;
  // The inner basis lacks 0.01 % of the inductance, which is half a radian in 1,600 periods.
  NetworkModel model(data, 0.02);
  const Drive drive{Drive::Kind::voltage, 1, 0, 0, 1e6};
  EXPECT_NO_THROW(discharge(model, drive, 2e-5, 1e-5));
  EXPECT_THROW(discharge(model, drive, 2e-2, 1e-3), Unresolved);
}

TEST(TimeError, SeededVoltagesAreHeldExactlyOverStepsOfAnyLength) {
  Random random(5, 0);
  double worst = 0;
  for (int trial = 0; trial < 60; ++trial) {
    Network network(random, 1e-10, 1);
    if (trial % 4 == 0) network.resistance = 1e-15;
    const Network::Equations exact = network.in_series(Drive::voltage(0));
    ProjectedStepper stepper(network.data());
    Vector state = Vector::Zero(exact.current.size());
    std::vector<double> currents;
    std::vector<double> truth;
    const double usual = between(random, 1e-9, 1);
    for (int i = 0; i < 12; ++i) {
      const double volts = random.normal();
      const double duration = usual * between(random, 1e-2, 1e2);
      const int steps = i % 4 == 0 ? 2000 : 1;
      for (int j = 0; j < steps; ++j) stepper.step(duration / steps, Drive::voltage(volts));
      state[network.taus.size()] = volts;
      state = exponential(exact.rates * duration) * state;
      currents.push_back(stepper.terminal().current);
      truth.push_back(static_cast<double>(exact.current.dot(state)));
      ASSERT_NEAR(stepper.terminal().voltage, volts, 1e-4) << trial;
      ASSERT_NEAR(stepper.terminal().mean_voltage, volts, 1e-4) << trial;
    }
    worst = std::max(worst, error_of(currents, truth));
    EXPECT_LT(error_of(currents, truth), 1e-5) << trial;
  }
  RecordProperty("worst", fmt::format("{:.2g}", worst));
}

/// Two bodies in parallel, each with modes that settle in 1 us to 3 ms and draw on both.
SteppingData two_bodies(Random& random) {
  constexpr Eigen::Index modes = 4;
  SteppingData data{.probes = Eigen::MatrixXd(0, modes),
                    .conductivities = {0, rail_conductivity, armature_conductivity},
                    .resolved_scale = 1e-12};
  Eigen::VectorXd scales = Eigen::VectorXd::Constant(modes + 1, 50);
  for (double& scale : scales.head(modes)) scale = std::sqrt(between(random, 1e-6, 3e-3) / modes);
  for (const double conductivity : {rail_conductivity, armature_conductivity}) {
    const Eigen::MatrixXd root =
        scales.asDiagonal() *
        Eigen::MatrixXd::NullaryExpr(modes + 1, modes + 1, [&] { return random.normal(); }).eval();
    data.equations.products.emplace_back(root * root.transpose() / conductivity);
  }
  data.equations.terminal = Eigen::VectorXd::Ones(1);
  return data;
}

TEST(TimeError, SeededHeatingFollowsARunOfManySmallSteps) {
  Random random(6, 0);
  const test::Workspace folder;
  double worst = 0;
  for (int trial = 0; trial < 16; ++trial) {
    // The pulse ends early, and the eddy currents heat on.
    std::string pulse = "t_ms,I_A\n0,0\n";
    for (int i = 1; i < 7; ++i) pulse += fmt::format("{},{}\n", 0.25 * i, 1e5 * random.normal());
    const int outputs = std::array{1, 4, 40, 400}[trial % 4];
    const double capacity = between(random, 3e5, 1e8);
    const std::string body = fmt::format(
        "{{density: {}, specific_heat: 1, temperature_coefficient: 0.004}}", capacity / 1e2);
    const Study study = test::example(
        "heating", {"mesh={builtin: rail_section}", "probes=null",
                    "excitation={waveform: " + folder.write("i.csv", pulse + "1.75,0\n2,0\n") + "}",
                    fmt::format("time={{end: 2 ms, step: {}}}", 2e-3 / outputs),
                    fmt::format("loop.bodies={{rail: {0}, armature: {0}}}", body)});
    const Problem& problem = *study.base().problem;
    const SteppingData data = two_bodies(random);
    NetworkModel model(data);
    const LoopResult result = study.loop()->run(study, model);

    constexpr int steps = 40'000;
    constexpr double duration = 2e-3 / steps;
    ProjectedStepper stepper(data);
    std::array<double, 3> rises{};
    std::array<std::vector<double>, 3> truth;
    std::vector<double> conductivities = data.conductivities;
    for (int i = 1; i <= steps; ++i) {
      const auto rate = [&](int region) {
        return stepper.powers()[region] * 1e2 / capacity / problem.geometry().volume(region);
      };
      // The midpoint rule, with the conductivities from a prediction by Euler's.
      for (const int k : {1, 2})
        conductivities[k] =
            data.conductivities[k] / (1 + 0.004 * (rises[k] + rate(k) * duration / 2));
      stepper.set_conductivities(conductivities);
      stepper.step(duration / 2, Drive::current(problem.waveform()->at((i - 0.5) * duration)));
      for (const int k : {1, 2}) rises[k] += rate(k) * duration;
      stepper.step(duration / 2, Drive::current(problem.waveform()->at(i * duration)));
      rises[0] = stepper.terminal().voltage;
      for (int k = 0; k < 3 && i % (steps / outputs) == 0; ++k) truth[k].push_back(rises[k]);
    }
    for (const auto& [k, column] : {std::pair{0, 2}, {1, 3}, {2, 5}}) {
      const double error = error_of(result.tables[0].columns[column].numbers, truth[k]);
      worst = std::max(worst, error);
      EXPECT_LT(error, 1e-3) << trial << ", column " << column << ", at a rise of " << rises[1];
    }
  }
  RecordProperty("worst", fmt::format("{:.2g}", worst));
}

}  // namespace
}  // namespace fluxloop
