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

Array to_array(const std::vector<double>& values) {
  return Array(std::ssize(values), values.data());
}

py::tuple evaluate(Model& model, const Array& given) {
  const Points points = to_points(given);
  std::size_t frames = 0;
  Model::check(fluxloop_times(model.get(), 0, nullptr, &frames));
  Array flux({points.size(), frames, std::size_t{3}});
  double* out = flux.mutable_data();
  double estimate = 0;
  {
    const py::gil_scoped_release unlocked;
    Model::check(fluxloop_evaluate(model.get(), points.size(),
                                   points.empty() ? nullptr : points[0].data(),
                                   3 * points.size() * frames, out, &estimate));
  }
  return py::make_tuple(flux, estimate);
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
      .def(py::init([](const std::filesystem::path& path) { return Model(path); }), "path"_a)
      .def(
          "save", [](Model& model, const std::filesystem::path& path) { model.save(path); },
          "path"_a, "Writes a reduced model, with what it has learned, to a new file.")
      .def("allow_solver", &Model::allow_solver, "allowed"_a,
           "Without the solver, an answer beyond the tolerance raises RuntimeError.")
      .def_property_readonly("hand_overs", &Model::hand_overs,
                             "How often the solver has had to answer.")
      .def("set", py::overload_cast<const std::string&, double>(&Model::set), "key"_a, "value"_a,
           "Changes a dotted key of the study, to a number or to YAML.")
      .def("set", py::overload_cast<const std::string&, const std::string&>(&Model::set), "key"_a,
           "value"_a)
      .def(
          "set_waveform",
          [](Model& model, const Array& times, const Array& currents) {
            model.set_waveform(to_vector(times), to_vector(currents));
          },
          "times"_a, "currents"_a)
      .def_property_readonly(
          "times", [](const Model& model) { return to_array(model.times()); }, "The output times.")
      .def("evaluate", evaluate, "points"_a,
           "B as [point, time, component], and its estimated relative error.")
      .def(
          "start",
          [](Model& model, const Array& points, double expected) {
            model.start(to_points(points), expected);
          },
          "points"_a = py::tuple(), "expected_current"_a = 0.0,
          "Puts the device at rest, to be stepped and watched at the points.")
      .def("step_current", &Model::step_current, "duration"_a, "current"_a,
           "The current changes linearly to this one.")
      .def("step_voltage", &Model::step_voltage, "duration"_a, "voltage"_a,
           "The voltage is held at this one.")
      .def("set_conductivity", &Model::set_conductivity, "region"_a, "conductivity"_a,
           "From the next step on.")
      .def(
          "flux_density",
          [](const Model& model) { return to_array(model.flux_density()).attr("reshape")(-1, 3); },
          "B after the last step, as [point, component].")
      .def("power", &Model::power, "region"_a, "The Joule power in a region after the last step.")
      .def("save_state", [](const Model& model) { return to_array(model.save_state()); })
      .def(
          "restore_state",
          [](Model& model, const Array& state) { model.restore_state(to_vector(state)); },
          "state"_a);
}
