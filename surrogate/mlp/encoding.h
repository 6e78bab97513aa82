#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"
#include "core/tiled_geometry.h"
#include "surrogate/mlp/activation.h"
#include "surrogate/mlp/settings.h"

namespace fluxloop::mlp {

/// How a case, a point and a time become the network's inputs, and how its outputs become a field:
///   field_i = strength * envelope_i(point) * sum over k of output_ik(inputs) * signal_k(t)
/// The field is B. For a network of the potential it is (L Bx, L By, A_z) with the length scale L,
/// of which the network gives the last, and its derivatives give the others.
class Encoding {
 public:
  /// A swept setting that the network sees.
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
    std::vector<float> times;       ///< Likewise, for each frame, if the network sees the time.
    std::vector<float> signals;     ///< [frame][signal], with a mean square of 1 over the frames.
    double size = 1;                ///< The strength is this times `field_scale`.
    bool familiar = true;           ///< Its sources are a combination of those of the training.
    /// What the signals are linear in, the same for every frame.
    std::vector<double> sources{1};
  };

  /// Lays an encoding out for a study's cases. `field_scale` is left for the trainer to set.
  [[nodiscard]] static std::unique_ptr<Encoding> make(const Study& study, const Settings& settings);
  [[nodiscard]] static std::unique_ptr<Encoding> load(const hdf5::Object& group);
  virtual ~Encoding() = default;
  virtual void save(const hdf5::Object& group) const;

  [[nodiscard]] virtual std::size_t inputs() const = 0;
  [[nodiscard]] std::size_t outputs() const { return (potential ? 1 : 3) * signals; }
  [[nodiscard]] virtual bool sees_time() const { return false; }
  [[nodiscard]] virtual CaseCode encode(const Case& job) const = 0;
  /// Writes the network's inputs as [input][site], and the envelope that gives each component its
  /// symmetry as [component][site]. The sites are no more than a `FoldedTile` holds.
  virtual void encode_tile(const Geometry& geometry, const CaseCode& code,
                           std::span<const Site> sites, std::span<float> network_inputs,
                           std::span<float> envelopes) const = 0;
  void encode(const Geometry& geometry, const CaseCode& code, const Site& site,
              std::span<float> network_inputs, std::span<float, 3> envelope) const {
    encode_tile(geometry, code, {&site, 1}, network_inputs, envelope);
  }
  /// As `encode`, with a row of each for every stream of a Laplacian, in units of the length scale.
  /// False if they are not smooth there.
  [[nodiscard]] virtual bool differentiate(const Geometry& geometry, const CaseCode& code,
                                           const Site& site, std::span<float> network_inputs,
                                           std::span<float> envelope) const = 0;
  /// If they are the same everywhere: the inputs' derivatives, as a row for each axis.
  [[nodiscard]] virtual std::vector<float> input_gradients() const { return {}; }
  /// Once this is used, only the range of the cases that it is given counts as trained.
  void widen_trained_range(const CaseCode& code);
  [[nodiscard]] bool is_in_trained_range(const CaseCode& code) const;
  /// Turns the field into B, for a case of size 1.
  [[nodiscard]] double flux_scale() const { return field_scale / (potential ? length_scale : 1); }
  /// For each point, in length scales, and no more than 100.
  void write_edge_distances(const Geometry& geometry, const FoldedTile& tile,
                            double* distances) const;
  [[nodiscard]] double edge_distance(const Geometry& geometry, const Site& site) const;

  std::vector<Input> parameters;
  double length_scale = 0;  ///< On which the field changes at an interface, in m.
  std::size_t signals = 1;
  bool potential = false;
  double field_scale = 1;

 protected:
  /// The inputs are those of `settings_of` a case that vary over the study.
  Encoding(const Study& study, const std::function<std::vector<Setting>(const Case&)>& settings_of);
  explicit Encoding(const hdf5::Object& group);

 private:
  std::vector<double> trained_range_;  ///< [parameter][low, high]; empty for the whole sweep's.
};

[[nodiscard]] inline FoldedTile fold_sites(const Geometry& geometry, std::span<const Site> sites) {
  return {geometry.mirrors(), sites.size(), [&](std::size_t i) { return sites[i].point; }};
}

/// One frame's field over the case's strength, from outputs that are [component][signal]. Those
/// start at the component `first`.
[[nodiscard]] inline std::array<float, 3> combine(const float* outputs,
                                                  std::span<const float> signals,
                                                  const float* envelope, std::size_t first = 0) {
  std::array<float, 3> field{};
  for (std::size_t i = first; i < 3; ++i) {
    for (const float signal : signals) field[i] += *outputs++ * signal;
    field[i] *= envelope[i];
  }
  return field;
}

}  // namespace fluxloop::mlp
