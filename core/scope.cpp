#include "core/scope.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/result_error.h"
#include "core/text.h"

namespace fluxloop {
namespace {

/// Values that differ by less are the same, written in other units.
constexpr double rounding = 1e-9;
/// Applied fields that differ by less than this share are the same, as a survey can know them.
constexpr double same_field = 1e-3;

bool shapes_fields(const Setting& setting) {
  return setting.role != Role::none && setting.role != Role::view;
}

}  // namespace

Scope::Scope(const Study& study) : box_(study.survey().box) {
  const Case first = study.make_case(0);
  const auto& parameters = study.design().parameters();
  for (const Setting& setting : first.settings) {
    if (!shapes_fields(setting)) continue;
    const double value = setting.number.value_or(0);
    Range& range =
        ranges_.emplace_back(Range{setting.key, setting.unit, setting.text, value, value});
    const auto swept = std::ranges::find(parameters, setting.key, &Parameter::key);
    if (swept == parameters.end()) continue;
    for (const auto& values : study.survey().values) {
      range.low = std::min(range.low, values[swept - parameters.begin()]);
      range.high = std::max(range.high, values[swept - parameters.begin()]);
    }
  }
  const bool times_vary = std::ranges::count(parameters, Role::view, &Parameter::role) > 0;
  std::set<double> times;
  for (std::size_t index = 0; index < (times_vary ? study.design().size() : 1); ++index) {
    const Case job = study.make_case(index);
    times.insert(job.problem->times().begin(), job.problem->times().end());
  }
  times_.assign(times.begin(), times.end());
  if (const Waveform* waveform = first.problem->waveform()) waveform_ = *waveform;
}

Scope Scope::of_measurement(const std::string& physics,
                            const std::optional<Vector3>& applied_field) {
  Scope scope;
  scope.applied_field_ = applied_field;
  scope.measured_ = true;
  scope.ranges_ = {{.key = "physics", .text = physics}};
  scope.box_ = Box{}.padded(1e9);
  scope.times_ = {0};
  return scope;
}

Scope::Scope(const hdf5::Object& group)
    : measured_(group.integer("measured") != 0), times_(group.read("time_s")) {
  const auto keys = group.read_texts("settings/key");
  const auto units = group.read_texts("settings/unit");
  const auto texts = group.read_texts("settings/text");
  const auto bounds = group.read("settings/range", 2 * keys.size());
  if (units.size() != keys.size() || texts.size() != keys.size() || times_.empty()) group.fail();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ranges_.push_back({keys[i], units[i], texts[i], bounds[2 * i], bounds[2 * i + 1]});
  }
  box_ = group.read_box("box_m");
  if (group.has("applied_field_T"))
    std::ranges::copy(group.read("applied_field_T", 3), applied_field_.emplace().begin());
  if (group.has("waveform")) {
    Waveform waveform{group.read("waveform/time_s")};
    waveform.values = group.read("waveform/value", waveform.times.size());
    if (waveform.times.size() < 2) group.fail();
    waveform_ = std::move(waveform);
  }
}

void Scope::save(const hdf5::Object& group) const {
  std::vector<std::string> keys;
  std::vector<std::string> units;
  std::vector<std::string> texts;
  std::vector<double> bounds;
  for (const Range& range : ranges_) {
    keys.push_back(range.key);
    units.push_back(range.unit);
    texts.push_back(range.text);
    bounds.insert(bounds.end(), {range.low, range.high});
  }
  group.set("measured", measured_ ? 1 : 0);
  group.write("settings/key", keys);
  group.write("settings/unit", units);
  group.write("settings/text", texts);
  group.write("settings/range", bounds, {keys.size(), 2});
  group.write_box("box_m", box_);
  group.write("time_s", times_);
  if (applied_field_) group.write("applied_field_T", *applied_field_);
  if (waveform_) {
    group.write("waveform/time_s", waveform_->times);
    group.write("waveform/value", waveform_->values);
  }
}

std::optional<std::string> Scope::objection_to_settings(
    const Case& job, const std::function<bool(const std::string&)>& matters,
    const std::function<bool(const Setting&)>& fixed) const {
  for (const Range& range : ranges_) {
    if (!matters(range.key)) continue;
    const Setting* setting = job.find(range.key);
    if (setting == nullptr) return fmt::format("the study has no {}", range.key);
    // A conductivity of 0 makes a conductor air.
    if (!shapes_fields(*setting)) return fmt::format("{} plays no part in the study", range.key);
    if (!fixed(*setting)) continue;
    if (setting->text != range.text) {
      return fmt::format("{} is {}, not {}", range.key, setting->text, range.text);
    }
    const double value = setting->number.value_or(0);
    const double slack = rounding * std::max(std::abs(range.low), std::abs(range.high));
    if (value >= range.low - slack && value <= range.high + slack) continue;
    const std::string given = with_unit(value, setting->unit);
    const std::string high = with_unit(range.high, range.unit);
    if (range.low == range.high) return fmt::format("{} is {}, not {}", range.key, given, high);
    return fmt::format("{} is {}, outside the range {} to {}", range.key, given,
                       with_unit(range.low, ""), high);
  }
  for (const Setting& setting : job.settings) {
    if (!measured_ && shapes_fields(setting) && matters(setting.key) &&
        std::ranges::count(ranges_, setting.key, &Range::key) == 0) {
      return fmt::format("the study also sets {}", setting.key);
    }
  }
  return std::nullopt;
}

std::optional<std::string> Scope::objection_to_device(const Case& job) const {
  const std::vector<Setting> similar = job.problem->similarity_parameters(job.settings);
  return objection_to_settings(
      job,
      [](const std::string& key) {
        return !key.starts_with("excitation.") && !key.starts_with("frequencies.");
      },
      [&](const Setting& setting) {
        return setting.role == Role::geometry &&
               std::ranges::count(similar, setting.key, &Setting::key) > 0;
      });
}

std::optional<std::string> Scope::objection_to_variation(const Case& base, const Case& job) const {
  for (const Setting& setting : job.settings) {
    const Setting* own = base.find(setting.key);
    if (shapes_fields(setting) && !setting.key.starts_with("excitation.") &&
        (own == nullptr || own->number != setting.number || own->text != setting.text))
      return fmt::format("it cannot tell what a change of {} does", setting.key);
  }
  const auto* problem = dynamic_cast<const AppliedFieldProblem*>(job.problem.get());
  if (problem == nullptr || !applied_field_)
    return "it holds only at the heading and in the field of its survey, which it does not know";
  if (norm(problem->applied_field() - *applied_field_) <= same_field * norm(*applied_field_))
    return std::nullopt;
  const auto in_nanotesla = [](const Vector3& field) {
    return fmt::format("({:.0f}, {:.0f}, {:.0f}) nT", 1e9 * field[0], 1e9 * field[1],
                       1e9 * field[2]);
  };
  return fmt::format("it holds only in the field of its survey, {} in its own axes, and not in {}",
                     in_nanotesla(*applied_field_), in_nanotesla(problem->applied_field()));
}

std::optional<std::string> Scope::objection(const Case& job) const {
  const auto always = [](const auto& /*any*/) { return true; };
  if (auto reason = objection_to_settings(job, always, always)) return reason;
  const auto times = job.problem->times();
  for (const double time : times) {
    const auto nearest = std::ranges::lower_bound(times_, time * (1 - rounding));
    if (nearest == times_.end() || *nearest > time * (1 + rounding)) {
      return fmt::format("the time {:g} s is not among the {} output times from {:g} to {:g} s",
                         time, times_.size(), times_.front(), times_.back());
    }
  }
  const Waveform* waveform = job.problem->waveform();
  if (waveform_ && (waveform == nullptr || !waveform_->agrees_with(*waveform, times.back()))) {
    return "the waveform is another";
  }
  return std::nullopt;
}

std::optional<std::string> Scope::objection(const Geometry& geometry,
                                            std::span<const Point> points) const {
  for (const Point& point : points) {
    if (!measured_ && !geometry.is_sampled(point)) {
      return fmt::format("the point {} is nearer to the device than any that was sampled",
                         describe(point));
    }
    if (!box_.contains(point)) {
      return fmt::format("the point {} lies outside the region {}", describe(point),
                         describe(box_));
    }
  }
  return std::nullopt;
}

}  // namespace fluxloop
