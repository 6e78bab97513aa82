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

  /// Of a fit to a measurement: any case of the physics, whose settings play no part. The fit is
  /// known to hold in the applied field of the survey, if that was given: in its axes, in T.
  [[nodiscard]] static Scope of_measurement(const std::string& physics,
                                            const std::optional<Vector3>& applied_field);

  [[nodiscard]] bool is_measured() const { return measured_; }
  void save(const hdf5::Object& group) const;

  /// Why a case lies outside the scope; nothing if it lies within.
  [[nodiscard]] std::optional<std::string> objection(const Case& job) const;
  /// Likewise for some points.
  [[nodiscard]] std::optional<std::string> objection(const Geometry& geometry,
                                                     std::span<const Point> points) const;
  /// Why a case has another physics, mesh or set of materials, whatever its values and sources.
  [[nodiscard]] std::optional<std::string> objection_to_device(const Case& job) const;
  /// Why a fit says nothing about a case, given that it stands for the device of `base`.
  [[nodiscard]] std::optional<std::string> objection_to_variation(const Case& base,
                                                                  const Case& job) const;
  [[nodiscard]] std::string physics() const { return ranges_.empty() ? "" : ranges_.front().text; }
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

  /// Keys that matter must be in both, and settings that are fixed must lie within their ranges.
  [[nodiscard]] std::optional<std::string> objection_to_settings(
      const Case& job, const std::function<bool(const std::string&)>& matters,
      const std::function<bool(const Setting&)>& fixed) const;

  bool measured_ = false;
  std::vector<Range> ranges_;
  Box box_;
  std::vector<double> times_;
  std::optional<Waveform> waveform_;
  std::optional<Vector3> applied_field_;  ///< In which a fit holds.
};

}  // namespace fluxloop
