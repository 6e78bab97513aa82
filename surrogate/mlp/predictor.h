#pragma once

#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/error_table.h"
#include "surrogate/mlp/error_trees.h"
#include "surrogate/mlp/forward_pass.h"
#include "surrogate/mlp/frame_sums.h"

namespace fluxloop::mlp {

/// A trained network in one case: its field, and the error that its tests let it expect.
class Predictor {
 public:
  /// All but the code must outlive this.
  Predictor(const Encoding& encoding, const PackedNetwork& network, const Geometry& geometry,
            Encoding::CaseCode code);

  [[nodiscard]] const Encoding::CaseCode& code() const { return code_; }
  /// Writes B in T, as [site][frame][component], or this factor times it where nothing is sampled.
  void write_field(std::span<const Site> sites, double* out, double unsampled) const;
  [[nodiscard]] std::vector<double> field(std::span<const Site> sites, double unsampled) const;

  /// For each site, in T^2 and summed over its frames. `flux` is the field there.
  [[nodiscard]] std::vector<double> squared_errors(const HeldOutErrors& errors,
                                                   std::span<const Site> sites,
                                                   std::span<const double> flux) const;
  /// Likewise, but closer to each place's own error, and slower.
  [[nodiscard]] std::vector<double> squared_errors(const ErrorTrees& errors,
                                                   std::span<const Site> sites) const;

 private:
  /// In T.
  [[nodiscard]] double strength() const { return code_.size * encoding_->flux_scale(); }
  /// Calls `visit(sites, inputs, envelopes)` for each tile, with the arrays of `encode_tile`. If
  /// the network sees the time, each frame is a site of its own.
  template <typename Visit>
  void for_each_tile(std::span<const Site> sites, Visit&& visit) const;

  const Encoding* encoding_;
  const PackedNetwork* network_;
  const Geometry* geometry_;
  Encoding::CaseCode code_;
  FrameSums sums_;
};

}  // namespace fluxloop::mlp
