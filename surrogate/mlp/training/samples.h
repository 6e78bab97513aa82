#pragma once

#include "core/trainer.h"
#include "surrogate/mlp/encoding.h"
#include "surrogate/mlp/training/batch.h"
#include "surrogate/mlp/training/reservoir.h"

namespace fluxloop::mlp {

/// The labelled points that a trainer keeps of its stream, as rows in a `SampleLayout`.
class Samples {
 public:
  Samples(const SampleLayout& layout, const Settings& settings);

  /// The targets are the field over the case's strength.
  void add(const Encoding& encoding, const Case& job, const Encoding::CaseCode& code,
           const Snapshots& snapshots, bool is_held_out);
  void scale_targets(const Encoding& encoding, double factor);
  void exchange(TrainerState& state);

  Reservoir training;
  Reservoir held_out;
  Reservoir split_off;  ///< Of the trained cases, but only tested on.

 private:
  void set_target(const Encoding& encoding, std::span<float> row, const Vector3& field) const;

  SampleLayout layout_;
  bool squared_;
  double test_share_;
  Random split_;
};

}  // namespace fluxloop::mlp
