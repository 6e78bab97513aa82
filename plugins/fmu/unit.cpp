// The binary of an exported unit: FMI 2.0 for co-simulation. It holds the projected equations and
// needs no other library of ours, so it has no solver: a step beyond the tolerance is an error.
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "core/projected_stepper.h"
#include "plugins/fmu/log.h"

namespace fluxloop::fmu {
namespace {

constexpr int co_simulation = 1;

std::string path_of(std::string_view uri) {
  uri.remove_prefix(uri.find('/', uri.starts_with("file://") ? 7 : 0));
  std::string path;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    auto letter = static_cast<unsigned char>(uri[i]);
    if (letter == '%') {
      const std::string_view digits = uri.substr(i + 1, 2);
      std::from_chars(digits.begin(), digits.end(), letter, 16);
      i += 2;
    }
    path += static_cast<char>(letter);
  }
  return path;
}

/// Empty if the file cannot be read. C++ streams would tie the unit to a newer glibc.
std::string bytes_of(const std::string& path) {
  std::string bytes;
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return bytes;
  std::array<char, 4096> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file))
    bytes.append(block.data(), count);
  std::fclose(file);
  return bytes;
}

std::vector<double> to_numbers(std::string_view bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::memcpy(numbers.data(), bytes.data(), sizeof(double) * numbers.size());
  return numbers;
}

class Unit {
 public:
  Unit(std::string_view guid, std::string_view resources) {
    const std::string bytes = bytes_of(path_of(resources) + '/' + resource_name);
    if (guid_of(bytes) != guid)
      throw InputError("the unit's resource is missing, damaged or another's. Export it again.");
    const std::vector<double> numbers = to_numbers(bytes);
    data_ = SteppingData::unpack(std::span(numbers).first(numbers.size() - parameters_.size()));
    std::ranges::copy(std::span(numbers).last(parameters_.size()), parameters_.begin());
    reset();
  }

  void reset() {
    values_.assign(first_conductivity, 0);
    std::ranges::copy(parameters_, values_.begin());
    values_.insert(values_.end(), data_.conductivities.begin() + 1, data_.conductivities.end());
    by_voltage = false;
    start();
  }

  void start() {
    stepper_.emplace(data_, values_[tolerance]);
    stepper_->expect_current(values_[expected_current]);
  }

  void set(unsigned variable, double value) {
    if (variable >= values_.size() || (variable >= current && variable < first_conductivity))
      throw InputError("the variable {} cannot be set.", variable);
    values_[variable] = value;
  }

  [[nodiscard]] double get(unsigned variable) const {
    const Terminal now = stepper_->terminal();
    const std::array outputs{now.current, now.voltage, now.magnetic_energy, now.joule_power,
                             stepper_->error_estimate()};
    if (variable >= current && variable < first_conductivity) return outputs[variable - current];
    if (variable < values_.size()) return values_[variable];
    const std::size_t conductors = data_.conductivities.size() - 1;
    const std::size_t index = variable - values_.size();
    if (index < conductors) return stepper_->powers()[1 + index];
    if (index - conductors >= stepper_->flux_density().size())
      throw InputError("there is no variable {}.", variable);
    return stepper_->flux_density()[index - conductors];
  }

  void step(double duration) {
    // The number before the first conductivity is always zero, and stands for the air's.
    stepper_->set_conductivities(std::span(values_).subspan(first_conductivity - 1));
    stepper_->step(duration, by_voltage ? Drive::voltage(values_[voltage_input])
                                        : Drive::current(values_[current_input]));
  }

  [[nodiscard]] std::vector<double> save() const {
    std::vector<double> state = stepper_->save();
    state.insert(state.end(), values_.begin(), values_.end());
    state.push_back(by_voltage ? 1 : 0);
    return state;
  }

  void restore(std::span<const double> state) {
    if (state.size() <= values_.size()) throw InputError("this is no state of this unit.");
    const auto own = state.last(values_.size() + 1);
    const bool same_tolerance = own[tolerance] == values_[tolerance];
    std::copy_n(own.begin(), values_.size(), values_.begin());
    by_voltage = own.back() != 0;
    if (!same_tolerance) start();
    stepper_->restore(state.first(state.size() - own.size()));
  }

  bool by_voltage = false;

 private:
  SteppingData data_;
  std::array<double, current_input> parameters_{};
  std::vector<double> values_;  ///< By reference, up to the last conductivity.
  std::optional<ProjectedStepper> stepper_;
};

struct Instance {
  template <typename Work>
  Status attempt(Work&& work) const noexcept {
    try {
      work();
      return ok;
    } catch (const std::exception& failure) {
      return log.write(error, failure.what());
    }
  }

  Log log;
  std::optional<Unit> unit;
};

using State = std::vector<double>;

template <typename Work>
Status with_unit(void* handle, Work&& work) noexcept {
  auto* instance = static_cast<Instance*>(handle);
  return instance == nullptr ? error : instance->attempt([&] { work(instance->unit.value()); });
}

Status report(void* instance, Status status, const char* message) {
  return instance == nullptr ? error : static_cast<Instance*>(instance)->log.write(status, message);
}

}  // namespace

#define FMI extern "C" [[gnu::visibility("default")]]

FMI const char* fmi2GetTypesPlatform() {
  return "default";
}

FMI const char* fmi2GetVersion() {
  return "2.0";
}

FMI void* fmi2Instantiate(const char* name, int type, const char* guid, const char* resources,
                          const void* callbacks, int /*visible*/, int logging) {
  if (name == nullptr || callbacks == nullptr) return nullptr;
  auto instance = std::make_unique<Instance>(Instance{Log(name, callbacks, logging != 0)});
  const Status status = instance->attempt([&] {
    if (type != co_simulation) throw InputError("the unit is for co-simulation alone.");
    if (guid == nullptr || resources == nullptr)
      throw InputError("the unit needs its GUID and the location of its resources.");
    instance->unit.emplace(guid, resources);
  });
  return status == ok ? instance.release() : nullptr;
}

FMI int fmi2SetDebugLogging(void* instance, int on, std::size_t count,
                            const char* const* categories) {
  return with_unit(instance, [&](Unit& /*unit*/) {
    static_cast<Instance*>(instance)->log.set_debugging(on != 0, {categories, count});
  });
}

FMI void fmi2FreeInstance(void* instance) {
  delete static_cast<Instance*>(instance);
}

FMI int fmi2ExitInitializationMode(void* instance) {
  return with_unit(instance, [](Unit& unit) { unit.start(); });
}

FMI int fmi2Reset(void* instance) {
  return with_unit(instance, [](Unit& unit) { unit.reset(); });
}

FMI int fmi2GetReal(void* instance, const unsigned* variables, std::size_t count, double* values) {
  return with_unit(instance, [&](Unit& unit) {
    for (std::size_t i = 0; i < count; ++i) values[i] = unit.get(variables[i]);
  });
}

FMI int fmi2SetReal(void* instance, const unsigned* variables, std::size_t count,
                    const double* values) {
  return with_unit(instance, [&](Unit& unit) {
    for (std::size_t i = 0; i < count; ++i) unit.set(variables[i], values[i]);
  });
}

FMI int fmi2GetBoolean(void* instance, const unsigned* /*variables*/, std::size_t count,
                       int* values) {
  return with_unit(instance,
                   [&](Unit& unit) { std::fill_n(values, count, unit.by_voltage ? 1 : 0); });
}

FMI int fmi2SetBoolean(void* instance, const unsigned* /*variables*/, std::size_t count,
                       const int* values) {
  return with_unit(instance, [&](Unit& unit) {
    if (count > 0) unit.by_voltage = values[count - 1] != 0;
  });
}

FMI int fmi2DoStep(void* instance, double time, double duration, int /*no_going_back*/) {
  return with_unit(instance, [&](Unit& unit) {
    unit.step(duration);
    const Log& log = static_cast<Instance*>(instance)->log;
    if (!log.wants(steps)) return;
    log.write(ok, fmt::format("at {:g} s: {:g} A, {:g} V, and an estimated error of {:.2g} %",
                              time + duration, unit.get(current), unit.get(voltage),
                              100 * unit.get(error_estimate))
                      .c_str());
  });
}

FMI int fmi2GetFMUstate(void* instance, void** state) {
  return with_unit(instance, [&](Unit& unit) {
    if (*state == nullptr) *state = new State;
    *static_cast<State*>(*state) = unit.save();
  });
}

FMI int fmi2SetFMUstate(void* instance, void* state) {
  return with_unit(instance, [&](Unit& unit) { unit.restore(*static_cast<State*>(state)); });
}

FMI int fmi2FreeFMUstate(void* /*instance*/, void** state) {
  if (state != nullptr) delete static_cast<State*>(std::exchange(*state, nullptr));
  return ok;
}

FMI int fmi2SerializedFMUstateSize(void* /*instance*/, void* state, std::size_t* size) {
  *size = sizeof(double) * static_cast<State*>(state)->size();
  return ok;
}

FMI int fmi2SerializeFMUstate(void* instance, void* state, char* bytes, std::size_t size) {
  const State& numbers = *static_cast<State*>(state);
  if (size < sizeof(double) * numbers.size())
    return report(instance, error, "the state needs more room.");
  std::memcpy(bytes, numbers.data(), sizeof(double) * numbers.size());
  return ok;
}

FMI int fmi2DeSerializeFMUstate(void* instance, const char* bytes, std::size_t size, void** state) {
  return with_unit(instance, [&](Unit& /*unit*/) {
    *state = new State(to_numbers({bytes, size}));
  });
}

// The standard requires the rest, which have nothing to do here. A C function may leave its last
// arguments unnamed, since the caller removes them.
#define FMI_SUCCEEDS(name)           \
  FMI int name(void* /*instance*/) { \
    return ok;                       \
  }
#define FMI_LACKS(name, status)                                            \
  FMI int name(void* instance) {                                           \
    return report(instance, status, "the unit does not offer " #name "."); \
  }
#define FMI_HAS_NONE(name)                                                                       \
  FMI int name(void* instance, const unsigned* /*variables*/, std::size_t count) {               \
    return count == 0 ? ok : report(instance, error, "the unit has no variable for " #name "."); \
  }

FMI_SUCCEEDS(fmi2SetupExperiment)
FMI_SUCCEEDS(fmi2EnterInitializationMode)
FMI_SUCCEEDS(fmi2Terminate)
FMI_LACKS(fmi2GetDirectionalDerivative, error)
FMI_LACKS(fmi2SetRealInputDerivatives, error)
FMI_LACKS(fmi2GetRealOutputDerivatives, error)
FMI_LACKS(fmi2CancelStep, error)
FMI_LACKS(fmi2GetStatus, discard)
FMI_LACKS(fmi2GetRealStatus, discard)
FMI_LACKS(fmi2GetIntegerStatus, discard)
FMI_LACKS(fmi2GetBooleanStatus, discard)
FMI_LACKS(fmi2GetStringStatus, discard)
FMI_HAS_NONE(fmi2GetInteger)
FMI_HAS_NONE(fmi2SetInteger)
FMI_HAS_NONE(fmi2GetString)
FMI_HAS_NONE(fmi2SetString)

}  // namespace fluxloop::fmu
