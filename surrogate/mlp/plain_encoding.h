#pragma once

#include "surrogate/mlp/encoding.h"

namespace fluxloop::mlp {

/// The network sees the swept parameters, the time and the position, each only shifted and scaled.
class PlainEncoding final : public Encoding {
 public:
  PlainEncoding(const Study& study, const Settings& settings);
  explicit PlainEncoding(const hdf5::Object& group);
  void save(const hdf5::Object& group) const override;

  [[nodiscard]] std::size_t inputs() const override { return gains_.size(); }
  [[nodiscard]] bool sees_time() const override { return times_[1] > times_[0]; }
  [[nodiscard]] CaseCode encode(const Case& job) const override;
  void encode_tile(const Geometry& geometry, const CaseCode& code, std::span<const Site> sites,
                   std::span<float> network_inputs, std::span<float> envelopes) const override;
  [[nodiscard]] bool differentiate(const Geometry& geometry, const CaseCode& code, const Site& site,
                                   std::span<float> network_inputs,
                                   std::span<float> envelope) const override;
  [[nodiscard]] std::vector<float> input_gradients() const override;

 private:
  [[nodiscard]] std::size_t first_coordinate() const {
    return parameters.size() + (sees_time() ? 1 : 0);
  }

  bool folds_ = true;
  std::vector<double> times_;  ///< The first and the last.
  Box box_;                    ///< Of the points, once they are folded.
  /// An input is its gain times (its place in its range, from -1 to 1, less its centre).
  std::vector<double> centres_;
  std::vector<double> gains_;
};

}  // namespace fluxloop::mlp
