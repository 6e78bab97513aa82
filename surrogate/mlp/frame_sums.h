#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/field_model.h"

namespace fluxloop::mlp {

/// Turns a point's coefficients into its field in a run of frames, many frames at a time.
class FrameSums {
 public:
  /// `signals` are [frame][signal], with `count` for each frame.
  FrameSums(std::span<const float> signals, std::size_t count);

  /// Writes [frame][component] from outputs that are [component][signal], times the factors.
  void write(const float* outputs, const Vector3& factors, const Site& site, double* out) const;

 private:
  std::size_t count_;
  std::size_t stride_;
  std::vector<float> signals_;  ///< [signal][frame], padded.
};

}  // namespace fluxloop::mlp
