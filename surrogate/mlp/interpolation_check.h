#pragma once

#include <functional>
#include <optional>

#include "surrogate/mlp/gaussian_process.h"
#include "surrogate/mlp/predictor.h"

namespace fluxloop::mlp {

/// Tells how far a network can be trusted away from the cases that it was trained on.
///
/// At those cases the network is right, so a Gaussian process through its fields there, at a few
/// reference points, is a second surrogate. The network's error in another case is at most its
/// distance from that process plus the error of the process. The first shows a network that goes
/// astray, and the second, which is the posterior spread, grows with the distance from the cases.
class InterpolationCheck {
 public:
  /// The squared errors that the network's tests let it expect at some sites, given its field.
  using SquaredErrors = std::function<std::vector<double>(const Predictor&, std::span<const Site>,
                                                          std::span<const double>)>;

  /// For a network that knows these cases of the study, within the box. The encoding has a
  /// parameter at least. It and the network must outlive this.
  InterpolationCheck(const Encoding& encoding, const PackedNetwork& network,
                     const SquaredErrors& errors, const Study& study,
                     std::vector<std::size_t> cases, const Box& box);
  /// Reads what `save` wrote.
  InterpolationCheck(const Encoding& encoding, const PackedNetwork& network,
                     const hdf5::Object& group);
  void save(const hdf5::Object& group) const;

  /// The sum of those two, for a case that has a field. It is a root mean square over the reference
  /// points, in units of the error expected at each.
  [[nodiscard]] double doubt(const Geometry& geometry, const Encoding::CaseCode& code) const;

 private:
  void span_sources(std::span<const Encoding::CaseCode> codes);
  void choose_points(const Geometry& geometry, const Box& box, std::size_t count);
  /// Keeps the points whose fields the process follows best, and returns their columns.
  [[nodiscard]] std::vector<double> keep_smoothest(const GaussianProcess& process,
                                                   std::span<const double> fields);
  [[nodiscard]] GaussianProcess::Input input_of(const Encoding::CaseCode& code) const;
  /// The network in the reference frames.
  [[nodiscard]] Predictor predictor_at(const Geometry& geometry,
                                       const GaussianProcess::Input& input) const;
  [[nodiscard]] std::vector<Site> reference_sites(const Geometry& geometry) const;
  /// Divides fields at the reference points, of any number of cases, by the errors expected there.
  void normalise(std::span<double> fields) const;

  const Encoding* encoding_;
  const PackedNetwork* network_;
  /// An orthonormal basis of the cases' sources, and the signals that each of its vectors gives in
  /// the reference frames: [vector][source] and [vector][frame][signal].
  std::vector<std::vector<double>> sources_;
  std::vector<std::vector<double>> signals_;
  std::vector<double> times_;  ///< Of those frames, as the network sees them, if it does.
  /// The reference points move with the device. Each is [draw, x, y, z]: one of a seeded series of
  /// draws near its material or, for a draw of -1, a place in fractions of its surroundings.
  std::vector<double> points_;
  std::vector<double> errors_;  ///< Expected at each, in T.
  std::optional<GaussianProcess> process_;
};

}  // namespace fluxloop::mlp
