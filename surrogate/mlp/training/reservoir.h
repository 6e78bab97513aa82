#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/random.h"
#include "core/trainer_state.h"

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
    // The rows lie far apart in memory, so each is asked for some turns before it is copied.
    constexpr std::size_t lead = 8;
    std::array<const float*, lead> chosen{};
    const std::size_t count = batch.size() / width_;
    for (std::size_t i = 0; i < count + lead; ++i) {
      const float*& row = chosen[i % lead];
      if (i >= lead) std::copy_n(row, width_, &batch[(i - lead) * width_]);
      row = &rows_[random_.below(rows_.size() / width_) * width_];
      for (std::size_t at = 0; at < width_ + 15; at += 16)
        __builtin_prefetch(row + std::min(at, width_ - 1));
    }
  }

  [[nodiscard]] std::span<float> rows() { return rows_; }
  /// Once the stream has ended, frees all but `most` evenly spaced rows.
  void thin(std::size_t most) {
    const std::size_t count = rows_.size() / width_;
    std::vector<float> kept;
    for (std::size_t i = 0; i < std::min(count, most); ++i) {
      const float* row = &rows_[i * count / std::min(count, most) * width_];
      kept.insert(kept.end(), row, row + width_);
    }
    rows_ = std::move(kept);
  }
  void exchange(TrainerState& state) { state(random_, seen_, rows_); }

 private:
  std::size_t width_;
  std::size_t capacity_;
  Random random_;
  std::size_t seen_ = 0;
  std::vector<float> rows_;
};

}  // namespace fluxloop::mlp
