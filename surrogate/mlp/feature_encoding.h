#pragma once

#include "surrogate/mlp/encoding.h"

namespace fluxloop::mlp {

/// The field is linear in the sources, and at any one point close to a fixed combination of a few
/// signals: the source and low-passed copies of it. So the network sees neither the time nor the
/// sources' strength. It maps the other parameters and features of the point to the signals'
/// coefficients.
class FeatureEncoding final : public Encoding {
 public:
  FeatureEncoding(const Study& study, int delays);
  explicit FeatureEncoding(const hdf5::Object& group);
  void save(const hdf5::Object& group) const override;

  [[nodiscard]] std::size_t inputs() const override {
    return parameters.size() + features_ + edge_scales_.size();
  }
  [[nodiscard]] CaseCode encode(const Case& job) const override;
  void encode_tile(const Geometry& geometry, const CaseCode& code, std::span<const Site> sites,
                   std::span<float> network_inputs, std::span<float> envelopes) const override;
  [[nodiscard]] bool differentiate(const Geometry& geometry, const CaseCode& code, const Site& site,
                                   std::span<float> network_inputs,
                                   std::span<float> envelope) const override;

 private:
  std::size_t features_ = 0;
  /// In length scales. Each gives an input that decays over it from the nearest edge.
  std::vector<double> edge_scales_;
  std::vector<double> time_constants_;
  /// Makes the problem's signals orthonormal: [signal][problem's signal].
  std::vector<double> mixing_;
  /// Combinations of the problem's signals that were zero in every case, laid out likewise.
  std::vector<double> relations_;
};

}  // namespace fluxloop::mlp
