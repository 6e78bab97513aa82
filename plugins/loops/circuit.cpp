// A charged capacitor, a resistor and an inductor in series with the device. The stepper solves
// them together with it. The current is a sum of decaying exponentials that all start at time zero,
// and of at most one damped sine, since there is one capacitor. The steps follow from that alone.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/registry.h"
#include "plugins/loops/stepping.h"

namespace fluxloop::loops {
namespace {

/// Steps come in equal pairs, for Simpson's rule. A pair lasts at most this share of the time so
/// far, so an exponential has faded before the steps outgrow it.
constexpr double pair_share = 0.25;
constexpr int pairs_per_period = 16;
/// The phase then drifts by under 1e-4 rad.
constexpr double most_periods = 5e5;
/// The ringing has faded when a pair's current is straight to this share of the peak.
constexpr double faded = 1e-9;
/// No device has less inductance, in H.
constexpr double least_inductance = 1e-12;

/// Watches the current for its peak and for the period with which it rings.
class Ringing {
 public:
  /// Takes the currents at the start, the middle and the end of a pair of steps.
  void add(double start, double duration, const std::array<double, 3>& currents) {
    const auto [first, middle, last] = currents;
    const double bend = first - 2 * middle + last;
    peak_ = std::max({peak_, std::abs(middle), std::abs(last)});
    // The first pair may hold a jump, which is no parabola.
    if (start > 0 && std::abs(last - first) < 2 * std::abs(bend))
      peak_ = std::max(peak_, std::abs(middle - (last - first) * (last - first) / (8 * bend)));
    if (period_ == 0 && first * last < 0) period_ = 2 * (start + duration * first / (first - last));
    if (period_ == 0) return;
    // Outputs may shorten a pair, which straightens it.
    if (std::abs(bend) > faded * peak_ * std::pow(pairs_per_period * duration / period_, 2))
      last_bend_ = start;
    has_faded_ = has_faded_ || start > last_bend_ + period_;
  }

  [[nodiscard]] double peak() const { return peak_; }
  /// Infinite before the current first reverses, and after the ringing has faded.
  [[nodiscard]] double period() const { return period_ == 0 || has_faded_ ? INFINITY : period_; }

 private:
  double peak_ = 0;
  double period_ = 0;
  double last_bend_ = 0;
  bool has_faded_ = false;
};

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
    // The device can only lower the current, and the run is judged again by its true peak.
    device.stepper().expect_current(
        voltage_ / std::max(std::hypot(std::sqrt(inductance_ / capacitance_), resistance_), 1e-9));
    State state{.voltage = voltage_};
    for (const double time : study.base().problem->times()) {
      advance_to(time, device.stepper(), state);
      device.record();
    }
    const double start = capacitance_ * voltage_ * voltage_ / 2;
    const double left = (capacitance_ * state.voltage * state.voltage +
                         inductance_ * std::pow(state.device.current, 2)) /
                        2;
    const double missing =
        start - left - state.resistor_heat - state.device_heat - state.device.magnetic_energy;
    const double imbalance = start > 0 ? std::abs(missing) / start : 0;
    if (!(imbalance <= time_accuracy)) {
      throw RunError(
          "the circuit's energy balances only to {:.2g} %, and must to {:g} %. Check the units of "
          "the loop's settings, or shorten time.end.",
          100 * imbalance, 100 * time_accuracy);
    }
    return {device.tables(),
            {{"peak_current_A", state.ringing.peak()},
             {"capacitor_voltage_V", state.voltage},
             {"initial_energy_J", start},
             {"energy_left_in_circuit_J", left},
             {"resistor_heat_J", state.resistor_heat},
             {"device_heat_J", state.device_heat},
             {"magnetic_energy_J", state.device.magnetic_energy},
             {"energy_imbalance", imbalance}},
            device.conclude()};
  }

 private:
  struct State {
    double time = 0;
    double voltage = 0;  ///< Of the capacitor.
    Terminal device;
    Ringing ringing;
    double resistor_heat = 0;
    double device_heat = 0;
  };

  void advance_to(double time, Stepper& stepper, State& state) const {
    const double shortest =
        1e-3 * std::sqrt(std::max(inductance_, least_inductance) * capacitance_);
    while (state.time < time) {
      const double period = state.ringing.period();
      if (state.time > most_periods * period) {
        throw RunError(
            "the circuit rings with a period of {:.3g} s, and has not died down after the limit of "
            "{} periods, beyond which its phase cannot be kept. Shorten time.end to {:.2g} s.",
            period, most_periods, 0.95 * most_periods * period);
      }
      const double longest =
          std::min(state.time > 0 ? pair_share * state.time : shortest, period / pairs_per_period);
      const double count = std::ceil((time - state.time) / longest);
      const double duration = (time - state.time) / count;
      // Steps of one length share their coefficients, so a period's are planned at once.
      const double planned = std::isinf(period) ? 1 : std::min<double>(count, pairs_per_period);
      const double from = state.time;
      for (int i = 0; i < planned; ++i) advance(stepper, duration, state);
      state.time = planned == count ? time : from + planned * duration;
    }
  }

  void advance(Stepper& stepper, double duration, State& state) const {
    std::array<double, 3> currents{};
    for (std::size_t i = 0; i < currents.size(); ++i) {
      if (i > 0) {
        stepper.step(duration / 2, {Drive::Kind::voltage, state.voltage, resistance_, inductance_,
                                    1 / capacitance_});
        state.device = stepper.terminal();
        state.voltage -= duration / 2 * state.device.mean_current / capacitance_;
      }
      currents[i] = state.device.current;
      const double weight = (i == 1 ? 4 : 1) * duration / 6;
      state.resistor_heat += weight * resistance_ * currents[i] * currents[i];
      state.device_heat += weight * state.device.joule_power;
    }
    state.ringing.add(state.time, duration, currents);
    state.time += duration;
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
