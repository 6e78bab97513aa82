#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl/filesystem.h>

#include "fluxloop/model.h"

namespace py = pybind11;
using namespace py::literals;
using fluxloop::runtime::Model;
using fluxloop::runtime::Points;
using fluxloop::runtime::Terminal;

namespace {

using Array = py::array_t<double, py::array::c_style | py::array::forcecast>;

Points to_points(const Array& array) {
  if (array.size() == 0) return {};
  const py::ssize_t width = array.ndim() == 0 ? 0 : array.shape(array.ndim() - 1);
  if (array.ndim() > 2 || (width != 2 && width != 3))
    throw py::value_error("give points as rows of x, y and z, or of x and y.");
  Points points(array.size() / width);
  for (std::size_t i = 0; i < points.size(); ++i)
    std::copy_n(array.data() + i * width, width, points[i].begin());
  return points;
}

std::vector<double> to_vector(const Array& array) {
  return {array.data(), array.data() + array.size()};
}

/// An array that owns the values. It is given its whole shape, from which pybind11 works out the
/// strides by sizeof: before 2.12 its other constructors misread the item size of NumPy 2.
Array to_array(std::vector<double> values, const std::vector<std::size_t>& shape) {
  auto* owned = new std::vector<double>(std::move(values));
  const py::capsule owner(owned, [](void* own) { delete static_cast<std::vector<double>*>(own); });
  return Array(shape, owned->data(), owner);
}

Array to_array(std::vector<double> values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

/// Any call on a model may hand over, or wait for a thread that does, so other threads run
/// meanwhile. No destructor takes the GIL back, since that would abort a daemon thread when Python
/// ends it.
template <typename Work>
void without_gil(Work&& work) {
  std::exception_ptr failure;
  PyThreadState* thread = PyEval_SaveThread();
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  PyEval_RestoreThread(thread);
  if (failure) std::rethrow_exception(failure);
}

template <typename Method, typename... Arguments>
auto call(Model& model, Method method, const Arguments&... arguments) {
  const auto work = [&] { return (model.*method)(arguments...); };
  if constexpr (std::is_void_v<decltype(work())>) {
    without_gil(work);
  } else {
    decltype(work()) result{};
    without_gil([&] { result = work(); });
    return result;
  }
}

/// A method that runs without the GIL.
template <typename Result, typename... Arguments>
auto released(Result (Model::*method)(Arguments...)) {
  return
      [method](Model& model, Arguments... arguments) { return call(model, method, arguments...); };
}

py::tuple evaluate(Model& model, const Array& given) {
  const Points points = to_points(given);
  std::size_t frames = 0;
  fluxloop::runtime::Answer answer;
  without_gil([&] {
    const std::lock_guard turn(model);
    Model::check(fluxloop_times(model.get(), 0, nullptr, &frames));
    answer = model.evaluate(points);
  });
  return py::make_tuple(to_array(std::move(answer.flux_density), {points.size(), frames, 3}),
                        answer.error_estimate);
}

Array flux_density(Model& model) {
  std::vector<double> flux = call(model, &Model::flux_density);
  const std::size_t points = flux.size() / 3;
  return to_array(std::move(flux), {points, 3});
}

std::unique_ptr<Model> load(const std::filesystem::path& path) {
  std::unique_ptr<Model> model;
  without_gil([&] { model = std::make_unique<Model>(path); });
  return model;
}

}  // namespace

PYBIND11_MODULE(fluxloop, module) {
  module.doc() = "Trained fluxloop models inside your own loops. Everything is SI.";
  py::register_exception_translator(
      [](std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
        try {
          if (thrown) std::rethrow_exception(thrown);
        } catch (const fluxloop::runtime::Error& error) {
          PyErr_SetString(
              error.status == FLUXLOOP_BAD_INPUT ? PyExc_ValueError : PyExc_RuntimeError,
              error.what());
        }
      });

  py::class_<Terminal>(module, "Terminal", "The whole device after a step.")
      .def_readonly("current", &Terminal::current)
      .def_readonly("voltage", &Terminal::voltage)
      .def_readonly("magnetic_energy", &Terminal::magnetic_energy)
      .def_readonly("joule_power", &Terminal::joule_power)
      .def_readonly("error_estimate", &Terminal::error_estimate);

  py::class_<Model>(module, "Model",
                    "A model file, at the base case of the study that it was trained on.")
      .def(py::init(&load), "path"_a)
      .def(
          "save",
          [](Model& model, const std::filesystem::path& path) {
            call(model, &Model::save, path.string());
          },
          "path"_a, "Writes a reduced model, with what it has learned, to a new file.")
      .def("allow_solver", released(&Model::allow_solver), "allowed"_a,
           "Without the solver, an answer beyond the tolerance raises RuntimeError.")
      .def_property_readonly(
          "hand_overs", [](Model& model) { return call(model, &Model::hand_overs); },
          "How often the solver has had to answer.")
      .def("set", released(py::overload_cast<const std::string&, double>(&Model::set)), "key"_a,
           "value"_a, "Changes a dotted key of the study, to a number or to YAML.")
      .def("set", released(py::overload_cast<const std::string&, const std::string&>(&Model::set)),
           "key"_a, "value"_a)
      .def(
          "set_waveform",
          [](Model& model, const Array& times, const Array& currents) {
            call(model, &Model::set_waveform, to_vector(times), to_vector(currents));
          },
          "times"_a, "currents"_a)
      .def_property_readonly(
          "times", [](Model& model) { return to_array(call(model, &Model::times)); },
          "The output times.")
      .def("evaluate", evaluate, "points"_a,
           "B as [point, time, component], and its estimated relative error.")
      .def(
          "start",
          [](Model& model, const Array& points, double expected) {
            call(model, &Model::start, to_points(points), expected);
          },
          "points"_a = py::tuple(), "expected_current"_a = 0.0,
          "Puts the device at rest, to be stepped and watched at the points.")
      .def("step_current", released(&Model::step_current), "duration"_a, "current"_a,
           "The current changes linearly to this one.")
      .def("step_voltage", released(&Model::step_voltage), "duration"_a, "voltage"_a,
           "The voltage is held at this one.")
      .def("set_conductivity", released(&Model::set_conductivity), "region"_a, "conductivity"_a,
           "From the next step on.")
      .def("flux_density", flux_density, "B after the last step, as [point, component].")
      .def(
          "power",
          [](Model& model, const std::string& region) {
            return call(model, &Model::power, region);
          },
          "region"_a, "The Joule power in a region after the last step.")
      .def("save_state", [](Model& model) { return to_array(call(model, &Model::save_state)); })
      .def(
          "restore_state",
          [](Model& model, const Array& state) {
            call(model, &Model::restore_state, to_vector(state));
          },
          "state"_a);
}
