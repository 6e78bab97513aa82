// A charged capacitor, a resistor and an inductor in series with the device. The circuit follows
// the trapezoidal rule, and the device's mean voltage over each step is part of that same equation.
#include <algorithm>
#include <cmath>

#include "core/registry.h"
#include "plugins/loops/stepping.h"

namespace fluxloop::loops {
namespace {

constexpr double steps_per_rise_time = 50;
constexpr double fewest_steps = 200;
constexpr double most_steps = 2e5;
/// The voltage follows the current's slope in the last step before an output, so that is short.
constexpr double last_step_share = 0.02;

class Circuit final : public Loop {
 public:
  explicit Circuit(Section& section) {
    section.add("capacitance", capacitance_,
                {.unit = "F",
                 .minimum = 1e-15,
                 .maximum = 1e9,
                 .required = true,
                 .doc = "Of the circuit's capacitor."});
    section.add("voltage", voltage_,
                {.unit = "V",
                 .minimum = -1e9,
                 .maximum = 1e9,
                 .required = true,
                 .doc = "On that capacitor at the start."});
    section.add("resistance", resistance_,
                {.unit = "ohm",
                 .minimum = 0,
                 .maximum = 1e9,
                 .doc = "In series, besides the device's own."});
    section.add("inductance", inductance_,
                {.unit = "H", .minimum = 0, .maximum = 1e6, .doc = "Likewise."});
  }

  // The device's own inductance can only slow the current.
  [[nodiscard]] std::optional<double> rise_time() const override {
    return std::min(std::sqrt(inductance_ * capacitance_),
                    resistance_ > 0 ? inductance_ / resistance_ : INFINITY);
  }

  void check(const Section& top, const Case& base) const override { require_steppable(top, base); }

  [[nodiscard]] LoopResult run(const Study& study, FieldModel& model) const override {
    SteppedRun device(study, model);
    const auto times = study.base().problem->times();
    const double longest = std::clamp(*rise_time() / steps_per_rise_time, times.back() / most_steps,
                                      times.back() / fewest_steps);
    // The device can only lower the current, and the run is judged again by its true peak.
    device.stepper().expect_current(
        voltage_ / std::max(std::hypot(std::sqrt(inductance_ / capacitance_), resistance_), 1e-9));
    State state{.voltage = voltage_};
    double now = 0;
    for (const double time : times) {
      const double count = std::ceil((time - now) / longest);
      const double last = last_step_share * (time - now) / count;
      for (int i = 0; i < count; ++i) advance(device.stepper(), (time - now - last) / count, state);
      advance(device.stepper(), last, state);
      device.record();
      now = time;
    }
    const double start = capacitance_ * voltage_ * voltage_ / 2;
    const double left = (capacitance_ * state.voltage * state.voltage +
                         inductance_ * std::pow(state.device.current, 2)) /
                        2;
    const double missing =
        start - left - state.resistor_heat - state.device_heat - state.device.magnetic_energy;
    const double imbalance = start > 0 ? std::abs(missing) / start : 0;
    return {device.tables(),
            {{"peak_current_A", state.peak_current},
             {"capacitor_voltage_V", state.voltage},
             {"initial_energy_J", start},
             {"energy_left_in_circuit_J", left},
             {"resistor_heat_J", state.resistor_heat},
             {"device_heat_J", state.device_heat},
             {"magnetic_energy_J", state.device.magnetic_energy},
             {"energy_imbalance", imbalance}},
            device.conclude(imbalance)};
  }

 private:
  struct State {
    double voltage = 0;  ///< Of the capacitor.
    Terminal device;
    double peak_current = 0;
    double resistor_heat = 0;
    double device_heat = 0;
  };

  void advance(Stepper& stepper, double duration, State& state) const {
    const Terminal before = state.device;
    const double losses = duration / (4 * capacitance_) + resistance_ / 2;
    stepper.step(duration, {1, losses + inductance_ / duration,
                            state.voltage + (inductance_ / duration - losses) * before.current});
    state.device = stepper.terminal();
    const double mean = (before.current + state.device.current) / 2;
    state.voltage -= duration * mean / capacitance_;
    state.peak_current = std::max(state.peak_current, std::abs(state.device.current));
    state.resistor_heat += duration * resistance_ * mean * mean;
    state.device_heat += duration * (before.joule_power + state.device.joule_power) / 2;
  }

  double capacitance_ = 0;
  double voltage_ = 0;
  double resistance_ = 0;
  double inductance_ = 0;
};

const Registration registration("circuit", LoopKind{[](Section& section) {
                                  return std::make_shared<Circuit>(section);
                                }});

}  // namespace
}  // namespace fluxloop::loops
