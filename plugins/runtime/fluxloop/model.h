// fluxloop's runtime for C++17 and later. fluxloop.h says what each call does.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "fluxloop/fluxloop.h"

namespace fluxloop::runtime {

using Points = std::vector<std::array<double, 3>>;
using Terminal = fluxloop_terminal;

struct Error : std::runtime_error {
  explicit Error(int code) : std::runtime_error(fluxloop_error()), status(code) {}

  int status;
};

struct Answer {
  std::vector<double> flux_density;  ///< [point][time][component]
  double error_estimate = 0;
};

/// Every failure throws an Error.
class Model {
 public:
  explicit Model(const std::string& path) {
    fluxloop_model* model = nullptr;
    check(fluxloop_load(path.c_str(), &model));
    model_.reset(model);
  }

  /// With these, a std::lock_guard makes one turn of several calls.
  void lock() const { check(fluxloop_lock(get())); }
  void unlock() const noexcept { fluxloop_unlock(get()); }

  void save(const std::string& path) { check(fluxloop_save(get(), path.c_str())); }
  void allow_solver(bool allowed) { check(fluxloop_allow_solver(get(), allowed ? 1 : 0)); }
  [[nodiscard]] std::size_t hand_overs() const {
    std::size_t count = 0;
    check(fluxloop_hand_overs(get(), &count));
    return count;
  }

  void set(const std::string& key, double value) { check(fluxloop_set(get(), key.c_str(), value)); }
  void set(const std::string& key, const std::string& yaml) {
    check(fluxloop_set_yaml(get(), key.c_str(), yaml.c_str()));
  }
  void set_waveform(const std::vector<double>& times, const std::vector<double>& currents) {
    if (times.size() != currents.size())
      throw std::invalid_argument("give as many currents as times.");
    check(fluxloop_set_waveform(get(), times.size(), times.data(), currents.data()));
  }

  [[nodiscard]] std::vector<double> times() const { return fetch(fluxloop_times); }
  [[nodiscard]] Answer evaluate(const Points& points) {
    const std::lock_guard turn(*this);
    std::size_t frames = 0;
    check(fluxloop_times(get(), 0, nullptr, &frames));
    Answer answer{std::vector<double>(3 * points.size() * frames)};
    check(fluxloop_evaluate(get(), points.size(), numbers(points), answer.flux_density.size(),
                            answer.flux_density.data(), &answer.error_estimate));
    return answer;
  }

  void start(const Points& points = {}, double expected_current = 0) {
    const std::lock_guard turn(*this);
    check(fluxloop_start(get(), points.size(), numbers(points), expected_current));
    watched_ = points.size();
  }
  Terminal step_current(double duration, double current) {
    return step(fluxloop_step_current, duration, current);
  }
  Terminal step_voltage(double duration, double voltage) {
    return step(fluxloop_step_voltage, duration, voltage);
  }
  void set_conductivity(const std::string& region, double conductivity) {
    check(fluxloop_set_conductivity(get(), region.c_str(), conductivity));
  }
  [[nodiscard]] std::vector<double> flux_density() const {
    const std::lock_guard turn(*this);
    std::vector<double> flux(3 * watched_);
    check(fluxloop_flux_density(get(), flux.size(), flux.data()));
    return flux;
  }
  [[nodiscard]] double power(const std::string& region) const {
    double watts = 0;
    check(fluxloop_power(get(), region.c_str(), &watts));
    return watts;
  }
  [[nodiscard]] std::vector<double> save_state() const { return fetch(fluxloop_save_state); }
  void restore_state(const std::vector<double>& state) {
    check(fluxloop_restore_state(get(), state.size(), state.data()));
  }

  /// For the functions of the C interface, which write into the caller's own memory.
  [[nodiscard]] fluxloop_model* get() const { return model_.get(); }

  static void check(int status) {
    if (status != FLUXLOOP_OK) throw Error(status);
  }

 private:
  static const double* numbers(const Points& points) {
    return points.empty() ? nullptr : points.front().data();
  }

  [[nodiscard]] std::vector<double> fetch(decltype(fluxloop_times)* function) const {
    const std::lock_guard turn(*this);
    std::size_t count = 0;
    check(function(get(), 0, nullptr, &count));
    std::vector<double> values(count);
    check(function(get(), count, values.data(), nullptr));
    return values;
  }

  Terminal step(decltype(fluxloop_step_current)* function, double duration, double value) {
    Terminal terminal{};
    check(function(get(), duration, value, &terminal));
    return terminal;
  }

  std::unique_ptr<fluxloop_model, decltype(fluxloop_free)*> model_{nullptr, fluxloop_free};
  std::size_t watched_ = 0;
};

}  // namespace fluxloop::runtime
