// Each body has one temperature and keeps all its heat, as in a pulse too short for heat to flow.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/registry.h"
#include "core/text.h"
#include "plugins/loops/pulse_steps.h"
#include "plugins/loops/stepping.h"

namespace fluxloop::loops {
namespace {

struct Body {
  std::string name;
  double density = 0;
  double specific_heat = 0;
  double temperature_coefficient = 0;
};

/// The energy that has gone into each region as heat, and that through the terminals.
class Accounts {
 public:
  Accounts(Stepper& stepper, std::size_t regions)
      : heat(regions), powers(regions), stepper_(&stepper) {}

  /// Takes the current to a new value in two steps, and integrates by Simpson's rule.
  void advance(double duration, double current) {
    const double first = stepper_->terminal().current;
    for (std::size_t i = 0; i < heat.size(); ++i) heat[i] += duration / 6 * powers[i];
    for (const auto& [share, weight] : {std::pair{0.5, 4.0 / 6}, std::pair{1.0, 1.0 / 6}}) {
      const double before = stepper_->terminal().current;
      stepper_->step(duration / 2, Drive::current(std::lerp(first, current, share)));
      supplied += duration / 2 * stepper_->terminal().mean_voltage *
                  (before + stepper_->terminal().current) / 2;
      powers = stepper_->powers();
      for (std::size_t i = 0; i < heat.size(); ++i) heat[i] += weight * duration * powers[i];
    }
  }

  /// The current density cannot jump, so the powers do.
  void set_conductivities(std::span<const double> conductivities) {
    for (std::size_t i = 1; i < powers.size(); ++i)
      powers[i] *= stepper_->conductivities()[i] / conductivities[i];
    stepper_->set_conductivities(conductivities);
  }

  std::vector<double> heat;
  std::vector<double> powers;
  double supplied = 0;

 private:
  Stepper* stepper_;
};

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
                 .doc = "How often the conductivities follow the temperatures, at even shares of "
                        "the integral of I^2. The "
                        "error falls with its square."});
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
    const Problem& problem = *study.base().problem;
    const std::vector<double> cold = problem.conductivities();
    const double end = problem.times().back();
    SteppedRun device(study, model);
    Accounts accounts(device.stepper(), cold.size());
    device.stepper().expect_current(problem.amplitude() * problem.waveform()->peak(end));
    std::vector<std::size_t> regions;
    std::vector<double> capacities;
    for (const Body& body : bodies_) {
      regions.push_back(region_of(study.base(), body));
      capacities.push_back(body.density * body.specific_heat *
                           problem.geometry().volume(static_cast<int>(regions.back())));
    }
    const auto conductivity = [&](std::size_t body, double heat) {
      return cold[regions[body]] /
             (1 + bodies_[body].temperature_coefficient * heat / capacities[body]);
    };

    // The heat is close to proportional to the action, so the value that holds until the next
    // update is the one expected halfway there.
    std::vector<double> heat_before = accounts.heat;
    double action_before = 0;
    double action = 0;
    for (const PulseStep& step : plan_steps(problem, updates_)) {
      if (step.action_to_next_update > 0 && action > action_before) {
        const double onward = step.action_to_next_update / (action - action_before) / 2;
        std::vector<double> next = cold;
        for (std::size_t i = 0; i < bodies_.size(); ++i) {
          const double heat = accounts.heat[regions[i]];
          next[regions[i]] = conductivity(i, heat + onward * (heat - heat_before[regions[i]]));
        }
        accounts.set_conductivities(next);
        heat_before = accounts.heat;
        action_before = action;
      }
      accounts.advance(step.duration, problem.amplitude() * step.value);
      action += step.action;
      std::vector<double> row;
      for (std::size_t i = 0; step.is_output && i < bodies_.size(); ++i) {
        const double heat = accounts.heat[regions[i]];
        row.insert(row.end(), {heat / capacities[i], conductivity(i, heat)});
      }
      if (step.is_output) device.record(row);
    }
    return summarise(device, accounts);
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

  [[nodiscard]] LoopResult summarise(const SteppedRun& device, const Accounts& accounts) const {
    std::vector<std::string> columns;
    for (const Body& body : bodies_)
      columns.insert(columns.end(),
                     {body.name + "_temperature_rise_K", body.name + "_conductivity_S_per_m"});
    const double heat = std::reduce(accounts.heat.begin(), accounts.heat.end());
    const double stored = device.stepper().terminal().magnetic_energy;
    const double imbalance = heat > 0 ? std::abs(1 - (heat + stored) / accounts.supplied) : 0;
    return {device.tables(columns),
            {{"supplied_energy_J", accounts.supplied},
             {"heat_J", heat},
             {"magnetic_energy_J", stored},
             {"energy_imbalance", imbalance}},
            device.conclude()};
  }

  std::vector<Body> bodies_;
  int updates_ = 50;
};

const Registration registration("heating", LoopKind{[](Section& section) {
                                  return std::make_shared<Heating>(section);
                                }});

}  // namespace
}  // namespace fluxloop::loops
