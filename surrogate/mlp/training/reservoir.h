#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/random.h"

namespace fluxloop::mlp {

/// A bounded, uniform sample of a stream of rows.
class Reservoir {
 public:
  Reservoir(std::size_t width, std::size_t capacity, Random random)
      : width_(width), capacity_(capacity), random_(random) {}

  /// Where to write the stream's next row; empty if it is not kept.
  [[nodiscard]] std::span<float> admit() {
    if (++seen_ <= capacity_) rows_.resize(rows_.size() + width_);
    const std::size_t slot = seen_ <= capacity_ ? seen_ - 1 : random_.below(seen_);
    return slot < capacity_ ? std::span(rows_).subspan(slot * width_, width_) : std::span<float>();
  }

  /// Fills `batch` with rows chosen at random.
  void draw(std::span<float> batch) {
    for (std::size_t at = 0; at < batch.size(); at += width_) {
      std::copy_n(&rows_[random_.below(rows_.size() / width_) * width_], width_, &batch[at]);
    }
  }

  [[nodiscard]] std::span<const float> rows() const { return rows_; }

 private:
  std::size_t width_;
  std::size_t capacity_;
  Random random_;
  std::size_t seen_ = 0;
  std::vector<float> rows_;
};

}  // namespace fluxloop::mlp
