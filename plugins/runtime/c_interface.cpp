#include <algorithm>
#include <cstdio>
#include <mutex>

#include "fluxloop/fluxloop.h"
#include "plugins/runtime/shared_session.h"

using fluxloop::InputError;
using fluxloop::runtime::Session;

struct fluxloop_model : fluxloop::runtime::SharedSession {};

namespace {

constexpr std::size_t most_values = 1'000'000'000;

thread_local std::array<char, 2048> last_error{};

int fail(int status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <typename Work>
int attempt(Work&& work) noexcept {
  try {
    work();
    return FLUXLOOP_OK;
  } catch (const InputError& error) {
    return fail(FLUXLOOP_BAD_INPUT, error.what());
  } catch (const std::exception& error) {
    return fail(FLUXLOOP_FAILED, error.what());
  } catch (...) {
    return fail(FLUXLOOP_FAILED, "a library failed without a message.");
  }
}

template <typename T>
T* given(T* pointer) {
  if (pointer == nullptr) throw InputError("an argument that is needed is NULL.");
  return pointer;
}

template <typename Work>
int with_session(fluxloop_model* model, Work&& work) noexcept {
  return attempt([&] {
    const std::scoped_lock lock(given(model)->turns);
    work(*model->session);
  });
}

std::span<const double> numbers(std::size_t count, const double* values) {
  if (count > most_values)
    throw InputError("a count of {} is beyond the limit of {}.", count, most_values);
  return {count == 0 ? values : given(values), count};
}

std::vector<fluxloop::Point> points_from(std::size_t count, const double* values) {
  std::vector<fluxloop::Point> points(numbers(count, values).size());
  for (std::size_t i = 0; i < count; ++i) std::copy_n(values + 3 * i, 3, points[i].begin());
  return points;
}

template <typename T>
void put(T* out, const T& value) {
  if (out != nullptr) *out = value;
}

void require_room(std::size_t count, std::size_t capacity, const double* out) {
  if (out != nullptr && capacity < count)
    throw InputError("the output needs room for {} numbers, and has room for {}.", count, capacity);
}

void put_all(std::span<const double> values, std::size_t capacity, double* out,
             std::size_t* count = nullptr) {
  put(count, values.size());
  require_room(values.size(), capacity, out);
  if (out != nullptr) std::ranges::copy(values, out);
}

template <typename Step>
int step_with(fluxloop_model* model, fluxloop_terminal* terminal, Step&& step) noexcept {
  return with_session(model, [&](Session& session) {
    fluxloop::Stepper& stepper = session.stepper();
    try {
      step(stepper);
    } catch (const fluxloop::Unresolved& error) {
      throw fluxloop::RunError(
          "{}. Start again, and give the peak of the current as expected_current; or smooth it, "
          "raise the "
          "tolerance, or train the model with a waveform as fast.",
          error.what());
    }
    const fluxloop::Terminal now = stepper.terminal();
    put(terminal,
        {now.current, now.voltage, now.magnetic_energy, now.joule_power, stepper.error_estimate()});
  });
}

}  // namespace

const char* fluxloop_error() {
  return last_error.data();
}

void fluxloop_free(fluxloop_model* model) {
  delete model;
}

int fluxloop_load(const char* path, fluxloop_model** model) {
  return attempt([&] {
    *given(model) = nullptr;
    auto made = std::make_unique<fluxloop_model>();
    const std::scoped_lock lock(made->turns);
    made->session.emplace(given(path));
    *model = made.release();
  });
}

int fluxloop_lock(fluxloop_model* model) {
  return attempt([&] { given(model)->turns.lock(); });
}

int fluxloop_unlock(fluxloop_model* model) {
  return attempt([&] {
    if (!given(model)->turns.is_mine()) throw InputError("this thread has not locked the model.");
    model->turns.unlock();
  });
}

int fluxloop_save(fluxloop_model* model, const char* path) {
  return with_session(model, [&](Session& session) { session.save(given(path)); });
}

int fluxloop_allow_solver(fluxloop_model* model, int allowed) {
  return with_session(model, [&](Session& session) { session.guard().allow_solver(allowed != 0); });
}

int fluxloop_hand_overs(fluxloop_model* model, size_t* count) {
  return with_session(model,
                      [&](Session& session) { put(count, session.guard().tally().hand_overs); });
}

int fluxloop_set(fluxloop_model* model, const char* key, double value) {
  return with_session(model, [&](Session& session) { session.set(given(key), value); });
}

int fluxloop_set_yaml(fluxloop_model* model, const char* key, const char* value) {
  return with_session(model, [&](Session& session) { session.set_yaml(given(key), given(value)); });
}

int fluxloop_set_waveform(fluxloop_model* model, size_t count, const double* times,
                          const double* currents) {
  return with_session(model, [&](Session& session) {
    session.set_waveform(numbers(count, times), numbers(count, currents));
  });
}

int fluxloop_times(fluxloop_model* model, size_t capacity, double* times, size_t* count) {
  return with_session(model,
                      [&](Session& session) { put_all(session.times(), capacity, times, count); });
}

int fluxloop_evaluate(fluxloop_model* model, size_t count, const double* points, size_t capacity,
                      double* flux, double* error_estimate) {
  return with_session(model, [&](Session& session) {
    const std::size_t size = 3 * numbers(count, points).size() * session.times().size();
    require_room(size, capacity, flux);
    std::vector<double> unwanted(flux == nullptr ? size : 0);
    put(error_estimate, session.evaluate(points_from(count, points),
                                         {flux == nullptr ? unwanted.data() : flux, size}));
  });
}

int fluxloop_start(fluxloop_model* model, size_t count, const double* points,
                   double expected_current) {
  return with_session(model, [&](Session& session) {
    session.start(points_from(count, points), expected_current);
  });
}

int fluxloop_step_current(fluxloop_model* model, double duration, double current,
                          fluxloop_terminal* terminal) {
  return step_with(model, terminal, [&](fluxloop::Stepper& stepper) {
    stepper.step(duration, fluxloop::Drive::current(current));
  });
}

int fluxloop_step_voltage(fluxloop_model* model, double duration, double voltage,
                          fluxloop_terminal* terminal) {
  return step_with(model, terminal, [&](fluxloop::Stepper& stepper) {
    stepper.step(duration, fluxloop::Drive::voltage(voltage));
  });
}

int fluxloop_set_conductivity(fluxloop_model* model, const char* region, double conductivity) {
  return with_session(
      model, [&](Session& session) { session.set_conductivity(given(region), conductivity); });
}

int fluxloop_flux_density(fluxloop_model* model, size_t capacity, double* flux) {
  return with_session(
      model, [&](Session& session) { put_all(session.stepper().flux_density(), capacity, flux); });
}

int fluxloop_power(fluxloop_model* model, const char* region, double* power) {
  return with_session(model, [&](Session& session) {
    put(power, session.stepper().powers()[session.region(given(region))]);
  });
}

int fluxloop_save_state(fluxloop_model* model, size_t capacity, double* state, size_t* count) {
  return with_session(
      model, [&](Session& session) { put_all(session.stepper().save(), capacity, state, count); });
}

int fluxloop_restore_state(fluxloop_model* model, size_t count, const double* state) {
  return with_session(model,
                      [&](Session& session) { session.stepper().restore(numbers(count, state)); });
}
