// What a host and its solver's process say to each other, in packets. A request holds the objects
// that the host has finished with, the object that it is for, a `Request` and its arguments. A
// reply holds an `Outcome`, and then the result or the error's message.
#pragma once

#include "core/reduced_model.h"
#include "parallel/packet.h"

namespace fluxloop::runtime {

/// Names a study, solver, solution or stepper in the solver's process. Zero is none.
using ObjectId = std::size_t;

enum class Outcome : char { done, bad_input, unresolved, failed };

/// With the arguments and the result of each.
enum class Request : char {
  // For no object.
  read_study,   ///< StudyPacket -> ObjectId
  make_solver,  ///< CasePacket, the finest scale -> ObjectId
  // For a solver.
  projects,   ///< -> whether it is a Projector
  solve,      ///< CasePacket -> ObjectId
  start,      ///< CasePacket -> ObjectId
  teach,      ///< CasePacket, ReducedPacket -> the image of a reduced model
  take_over,  ///< CasePacket, ReducedPacket -> ObjectId
  // For a solution.
  flux_density,    ///< sites -> numbers
  further_fields,  ///< sites -> numbers
  totals,          ///< -> columns
  impulse,         ///< -> numbers
  // For a stepper. All but the first give a StepperPacket.
  save,  ///< -> the state
  observe,
  restore,             ///< the state
  set_conductivities,  ///< numbers
  expect_current,      ///< the current
  step,                ///< the duration, Drive
  conclude,
};

struct StudyPacket {
  std::string source;
  std::string text;
  std::vector<std::string> paths;
  std::vector<std::string> contents;   ///< Of the files at those paths.
  std::vector<std::string> libraries;  ///< Those that register its physics and its loop.
};

inline auto members_of(StudyPacket& study) {
  return std::tie(study.source, study.text, study.paths, study.contents, study.libraries);
}

/// A study's base case, with these values of its numeric settings and these probes.
struct CasePacket {
  ObjectId study = 0;
  std::vector<std::string> keys;
  std::vector<double> values;
  std::vector<Point> probes;
};

inline auto members_of(CasePacket& job) {
  return std::tie(job.study, job.keys, job.values, job.probes);
}

/// A reduced model and the state of a stepper of it. Either is empty if there is none.
struct ReducedPacket {
  std::string image;
  std::vector<double> state;
};

inline auto members_of(ReducedPacket& reduced) {
  return std::tie(reduced.image, reduced.state);
}

/// All that a stepper can be asked between its steps.
struct StepperPacket {
  Terminal terminal;
  double error_estimate = 0;
  std::vector<double> conductivities;
  std::vector<double> flux_density;
  std::vector<double> powers;
};

inline auto members_of(StepperPacket& now) {
  return std::tie(now.terminal, now.error_estimate, now.conductivities, now.flux_density,
                  now.powers);
}

/// The bytes of an HDF5 file that holds the model.
[[nodiscard]] inline std::string image_of(const ReducedModel& model) {
  const hdf5::Object file = hdf5::Object::in_memory();
  model.save(file.add_group("content"));
  return file.image();
}

/// The group in which `image_of` saved a model.
[[nodiscard]] inline hdf5::Object content_of(std::string_view image) {
  return hdf5::Object::in_memory(image).child("content");
}

}  // namespace fluxloop::runtime
