// Each body has one temperature and keeps all its heat, as in a pulse too short for heat to flow.
// The device holds its conductivities between updates. A first run with none shows where they are
// needed, and each run after it follows the one before, until its own error is small enough.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/registry.h"
#include "core/text.h"
#include "plugins/loops/heating_updates.h"
#include "plugins/loops/pulse_steps.h"
#include "plugins/loops/stepping.h"

namespace fluxloop::loops {
namespace {

/// The most that a resistivity grows from one update to the next.
constexpr double widest_growth = 0.02;
/// A first guess at a body's growth stops here, since it may be far too high.
constexpr double largest_guess = 5;
constexpr int most_runs = 8;
constexpr double most_steps = 1e7;

struct Body {
  std::string name;
  double density = 0;
  double specific_heat = 0;
  double temperature_coefficient = 0;
};

/// A body in the device of one case.
struct HeatedRegion {
  std::size_t region = 0;
  double capacity = 0;  ///< In J/K.
  double temperature_coefficient = 0;

  [[nodiscard]] double rise(std::span<const double> heat) const { return heat[region] / capacity; }
  [[nodiscard]] double growth(std::span<const double> heat) const {
    return std::log1p(temperature_coefficient * rise(heat));
  }
};

/// One run through the pulse, with the energy that has gone into each region as heat, and that
/// through the terminals.
class PulseRun {
 public:
  /// Each planned step is taken in so many `pieces`.
  PulseRun(const Study& study, FieldModel& model, std::span<const HeatedRegion> bodies,
           std::span<const Update> updates, int pieces)
      : device(study, model), bodies_(bodies), cold_(study.base().problem->conductivities()) {
    const Problem& problem = *study.base().problem;
    heat = powers_ = coarse_heat_ = worst_heat_error_ = std::vector<double>(cold_.size());
    held_ = growth_at_update_ = std::vector<double>(bodies.size());
    device.stepper().expect_current(problem.amplitude() *
                                    problem.waveform()->peak(problem.times().back()));
    std::vector<double> cuts;
    for (const Update& update : updates) cuts.push_back(update.time);
    const std::vector<PulseStep> steps = plan_steps(problem, cuts);
    note({.time = steps.front().time - steps.front().duration});
    for (const PulseStep& step : steps) {
      for (; !updates.empty() && updates.front().time < step.time - step.duration / 2;
           updates = updates.subspan(1))
        apply(updates.front());
      const double first = device.stepper().terminal().current;
      for (int i = 1; i <= pieces; ++i) {
        advance(step.duration / pieces, std::lerp(first, problem.amplitude() * step.value,
                                                  static_cast<double>(i) / pieces));
      }
      note(step);
    }
  }

  /// As a share of the most energy that had been put in.
  [[nodiscard]] double imbalance() const {
    const double missing = supplied - std::reduce(heat.begin(), heat.end()) -
                           device.stepper().terminal().magnetic_energy;
    return most_supplied_ > 0 ? std::abs(missing) / most_supplied_ : 0;
  }

  /// Of the integral of the power: the largest at any output, against the body's whole heat.
  [[nodiscard]] double quadrature_error() const {
    double error = imbalance();
    for (const HeatedRegion& body : bodies_) {
      if (heat[body.region] > 0)
        error = std::max(error, worst_heat_error_[body.region] / heat[body.region]);
    }
    return error;
  }

  SteppedRun device;
  std::vector<HeatSample> samples;
  std::vector<double> heat;
  double supplied = 0;

 private:
  /// Takes the current to a new value in four steps. Simpson's rule on every other one tells the
  /// error of that on all.
  void advance(double duration, double current) {
    constexpr std::array fine{1 / 12.0, 4 / 12.0, 2 / 12.0, 4 / 12.0, 1 / 12.0};
    constexpr std::array coarse{1 / 6.0, 0.0, 4 / 6.0, 0.0, 1 / 6.0};
    Stepper& stepper = device.stepper();
    const double first = stepper.terminal().current;
    for (int point = 0; point < 5; ++point) {
      if (point > 0) {
        stepper.step(duration / 4, Drive::current(std::lerp(first, current, point / 4.0)));
        supplied +=
            duration / 4 * stepper.terminal().mean_voltage * stepper.terminal().mean_current;
        most_supplied_ = std::max(most_supplied_, supplied);
        powers_ = stepper.powers();
      }
      for (std::size_t i = 0; i < heat.size(); ++i) {
        heat[i] += fine[point] * duration * powers_[i];
        coarse_heat_[i] += coarse[point] * duration * powers_[i];
      }
    }
  }

  /// What the earlier run expects is scaled by how well it foretold the last stretch.
  void apply(const Update& update) {
    std::vector<double> next = cold_;
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      const std::size_t region = bodies_[k].region;
      const double growth = bodies_[k].growth(heat);
      const double grown = growth - std::exchange(growth_at_update_[k], growth);
      const double pace = update.behind[k] > 0 ? std::min(grown / update.behind[k], 2.0) : 1;
      const double before = std::exchange(held_[k], growth + pace * update.ahead[k]);
      next[region] *= std::exp(-held_[k]);
      // The current density cannot jump, so the power does.
      powers_[region] *= std::exp(held_[k] - before);
    }
    device.stepper().set_conductivities(next);
  }

  void note(const PulseStep& step) {
    const Terminal now = device.stepper().terminal();
    samples.push_back({step.time, step.is_output, now.current, now.voltage});
    for (std::size_t k = 0; k < bodies_.size(); ++k)
      samples.back().bodies.push_back(
          {bodies_[k].growth(heat), held_[k], powers_[bodies_[k].region]});
    if (!step.is_output) return;
    std::vector<double> row;
    for (const HeatedRegion& body : bodies_) {
      row.insert(row.end(), {body.rise(heat), cold_[body.region] * std::exp(-body.growth(heat))});
      double& worst = worst_heat_error_[body.region];
      worst = std::max(worst, std::abs(heat[body.region] - coarse_heat_[body.region]));
    }
    device.record(row);
  }

  std::span<const HeatedRegion> bodies_;
  std::vector<double> cold_;
  std::vector<double> powers_;
  std::vector<double> coarse_heat_;
  std::vector<double> worst_heat_error_;
  std::vector<double> held_;
  std::vector<double> growth_at_update_;
  double most_supplied_ = 0;
};

/// Turns a run with cold conductivities into a guess at a true one, in which a body's power rises
/// with its resistivity.
void compound(std::vector<HeatSample>& run) {
  for (HeatSample& sample : run) {
    for (BodyState& body : sample.bodies)
      body.growth = std::min(std::expm1(body.growth), largest_guess);
  }
}

class Heating final : public Loop {
 public:
  explicit Heating(Section& section) {
    section.section("bodies", Role::none, [&](Section& all) {
      for (const std::string& name : all.keys()) {
        all.named_section(name, Role::none,
                          [&](Section& own) { read_body(own, bodies_.emplace_back(Body{name})); });
      }
    });
    section.add("updates", updates_,
                {.minimum = 1,
                 .maximum = 1e6,
                 .doc = "The least number of times that the conductivities follow the "
                        "temperatures. The loop adds those that its accuracy needs."});
  }

  void check(const Section& top, const Case& base) const override {
    require_steppable(top, base);
    std::vector<std::string> conductors = base.problem->geometry().regions();
    conductors.erase(conductors.begin());
    if (bodies_.empty())
      top.fail("loop.bodies",
               fmt::format("name the bodies that heat up, from among {}.", join(conductors)));
    for (const Body& body : bodies_) {
      if (region_of(base, body) > conductors.size() || region_of(base, body) == 0)
        top.fail("loop.bodies." + body.name,
                 "no conductor has this name. " + suggest(body.name, conductors));
    }
  }

  [[nodiscard]] LoopResult run(const Study& study, FieldModel& model) const override {
    std::vector<HeatedRegion> bodies;
    for (const Body& body : bodies_) {
      const std::size_t region = region_of(study.base(), body);
      const double volume = study.base().problem->geometry().volume(static_cast<int>(region));
      bodies.push_back(
          {region, body.density * body.specific_heat * volume, body.temperature_coefficient});
    }
    std::vector<Update> updates;
    double pieces = 1;
    double fineness = 1;
    for (int count = 1;; ++count) {
      PulseRun run(study, model, bodies, updates, static_cast<int>(pieces));
      const auto widest = [&] {
        return std::min(widest_growth, total_growth(run.samples) / updates_);
      };
      const HoldingError holding = holding_error(run.samples);
      // The temperatures' error has two parts, which share what is allowed.
      const double of_holding = std::max(holding.voltage, 2 * holding.temperature);
      const double of_steps = 2 * run.quadrature_error();
      const bool holds = of_holding <= time_accuracy && holding.largest_gap <= widest();
      if (holds && of_steps <= time_accuracy) return summarise(run);

      if (count == 1) compound(run.samples);
      // A run that strayed from its plan needs a better plan before a finer one.
      if (count > 1 && !holds && (count > 2 || holding.largest_gap <= widest())) fineness *= 2;
      pieces *= std::clamp(std::ceil(of_steps / time_accuracy), 1.0, 8.0);
      updates = plan_updates(run.samples, widest() / fineness, time_accuracy / 2 / fineness);
      if (count == most_runs ||
          pieces * static_cast<double>(run.samples.size() + updates.size()) > most_steps) {
        throw RunError(
            "the heating's error in time is still {:.2g} %, and must be under {:g} %, at the limit "
            "of {} runs or {:.0f} steps. Shorten time.end or time.step, or check the bodies' "
            "settings.",
            100 * std::max(of_holding, of_steps), 100 * time_accuracy, most_runs, most_steps);
      }
    }
  }

 private:
  static void read_body(Section& section, Body& body) {
    section.add(
        "density", body.density,
        {.unit = "kg/m3", .minimum = 1, .required = true, .doc = "Of a conductor that heats up."});
    section.add(
        "specific_heat", body.specific_heat,
        {.unit = "J/kgK", .minimum = 1, .required = true, .doc = "Its heat capacity for each kg."});
    section.add("temperature_coefficient", body.temperature_coefficient,
                {.unit = "1/K",
                 .minimum = 0,
                 .maximum = 1,
                 .required = true,
                 .doc = "The share by which its resistivity rises with each K from the start."});
  }

  static std::size_t region_of(const Case& job, const Body& body) {
    const std::vector<std::string> regions = job.problem->geometry().regions();
    return static_cast<std::size_t>(
        std::ranges::find_if(
            regions,
            [&](const std::string& name) { return equal_ignoring_case(name, body.name); }) -
        regions.begin());
  }

  [[nodiscard]] LoopResult summarise(const PulseRun& run) const {
    std::vector<std::string> columns;
    for (const Body& body : bodies_)
      columns.insert(columns.end(),
                     {body.name + "_temperature_rise_K", body.name + "_conductivity_S_per_m"});
    return {run.device.tables(columns),
            {{"supplied_energy_J", run.supplied},
             {"heat_J", std::reduce(run.heat.begin(), run.heat.end())},
             {"magnetic_energy_J", run.device.stepper().terminal().magnetic_energy},
             {"energy_imbalance", run.imbalance()}},
            run.device.conclude()};
  }

  std::vector<Body> bodies_;
  int updates_ = 10;
};

const Registration registration("heating", LoopKind{[](Section& section) {
                                  return std::make_shared<Heating>(section);
                                }});

}  // namespace
}  // namespace fluxloop::loops
