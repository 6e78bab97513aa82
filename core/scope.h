#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/hdf5.h"
#include "core/study.h"

namespace fluxloop {

/// What the cases of a sweep cover, and so what a model of them is good for: the range of every
/// setting that the fields depend on, the region, the times and the waveform.
class Scope {
 public:
  explicit Scope(const Study& study);
  /// Reads what `save` wrote.
  explicit Scope(const hdf5::Object& group);

  /// Of a fit to a measurement: any case of the physics, whose settings play no part.
  [[nodiscard]] static Scope of_measurement(const std::string& physics);

  [[nodiscard]] bool is_measured() const { return measured_; }
  void save(const hdf5::Object& group) const;

  /// Why B at these points of this case lies outside the scope; nothing if it lies within.
  [[nodiscard]] std::optional<std::string> objection(const Case& job,
                                                     std::span<const Point> points) const;

  [[nodiscard]] const Box& box() const { return box_; }

 private:
  Scope() = default;

  /// A setting that is either a number within a range or one fixed text.
  struct Range {
    std::string key;
    std::string unit;
    std::string text;
    double low = 0;
    double high = 0;
  };

  [[nodiscard]] std::optional<std::string> objection_to_settings(const Case& job) const;

  bool measured_ = false;
  std::vector<Range> ranges_;
  Box box_;
  std::vector<double> times_;
  std::optional<Waveform> waveform_;
};

}  // namespace fluxloop
