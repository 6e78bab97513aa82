#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"

namespace fluxloop::mlp {

/// How a case and a point become the network's inputs, and how its outputs become B.
///
/// The field is linear in the sources, and at any one point close to a fixed combination of a few
/// signals: the source and low-passed copies of it. So the network sees neither the time nor the
/// sources' strength. It maps the other parameters and the point to the signals' coefficients:
///   B_i = strength * envelope_i(point) * sum over k of output_ik(parameters, point) * signal_k(t)
struct Encoding {
  /// A swept setting that the field depends on nonlinearly.
  struct Input {
    std::string key;
    double low = 0;
    double high = 0;
    bool sparse = false;  ///< The sweep had nothing between `low` and `high`.
    bool moves_faces = false;
  };

  /// What is the same for every point of a case.
  struct CaseCode {
    std::vector<float> parameters;  ///< From -1 to 1.
    std::vector<float> signals;     ///< [frame][signal], with a mean square of 1 over the frames.
    double strength = 0;            ///< In T.
    bool familiar = true;           ///< Its sources are a combination of those of the training.
  };

  /// Lays the encoding out for a study's cases. `field_scale` is left for the trainer to set.
  Encoding(const Study& study, int delays);
  explicit Encoding(const hdf5::Object& group);
  void save(const hdf5::Object& group) const;

  [[nodiscard]] std::size_t inputs() const;
  [[nodiscard]] CaseCode encode(const Case& job) const;
  /// Writes the network's inputs, and the envelope that gives each component its symmetry.
  void encode(const Geometry& geometry, const CaseCode& code, const Point& point,
              std::span<float> network_inputs, std::span<float, 3> envelope) const;

  /// In length scales, and no more than 100.
  [[nodiscard]] double edge_distance(const Geometry& geometry, const Point& point) const {
    return std::min(geometry.edge_distance(point) / length_scale, 100.0);
  }

  std::vector<Input> parameters;

  double length_scale = 0;  ///< On which the field changes at an interface, in m.
  std::size_t features = 0;
  std::vector<double> time_constants;
  std::size_t signals = 0;
  std::vector<double>
      mixing;  ///< Makes the problem's signals orthonormal: [signal][problem's signal].
  /// Combinations of the problem's signals that were zero in every case, laid out likewise.
  std::vector<double> relations;
  double field_scale = 1;
};

/// One frame's B over the case's strength, from the network's outputs [component][signal].
[[nodiscard]] inline std::array<float, 3> combine(const float* outputs,
                                                  std::span<const float> signals,
                                                  const float* envelope) {
  std::array<float, 3> field{};
  for (std::size_t i = 0; i < 3; ++i) {
    for (const float signal : signals) field[i] += *outputs++ * signal;
    field[i] *= envelope[i];
  }
  return field;
}

}  // namespace fluxloop::mlp
