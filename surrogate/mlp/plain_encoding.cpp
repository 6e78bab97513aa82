#include "surrogate/mlp/plain_encoding.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace fluxloop::mlp {
namespace {

std::vector<Setting> shaping_settings(const Case& job) {
  std::vector<Setting> settings = job.settings;
  std::erase_if(settings, [](const Setting& setting) {
    return !setting.number || setting.role < Role::source;
  });
  return settings;
}

float place(double value, double low, double high) {
  return static_cast<float>(2 * (value - low) / (high - low) - 1);
}

}  // namespace

PlainEncoding::PlainEncoding(const Study& study, const Settings& settings)
    : Encoding(study, shaping_settings),
      folds_(settings.symmetry),
      times_{INFINITY, 0},
      box_(study.survey().box) {
  potential = settings.output == "potential";
  const Geometry& geometry = study.base().problem->geometry();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!folds_ || geometry.mirrors()[axis] == Mirror::none) continue;
    const double nearest = std::max({box_.low[axis], -box_.high[axis], 0.0});
    box_.high[axis] = std::max(-box_.low[axis], box_.high[axis]);
    box_.low[axis] = nearest;
  }
  const std::size_t cases = study.design().size();
  std::vector<double> means(parameters.size());
  std::vector<double> squares(parameters.size());
  for (std::size_t index = 0; index < cases; ++index) {
    const Case job = study.make_case(index);
    times_ = {std::min(times_[0], job.problem->times().front()),
              std::max(times_[1], job.problem->times().back())};
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const double value =
          place(job.number(parameters[i].key), parameters[i].low, parameters[i].high);
      means[i] += value / static_cast<double>(cases);
      squares[i] += value * value / static_cast<double>(cases);
    }
  }
  // The time and the position count as spread evenly over their ranges.
  const bool standard = settings.input_scaling == "z_score";
  gains_.assign(first_coordinate() + geometry.dimension(), standard ? std::sqrt(3.0) : 1);
  centres_.resize(gains_.size());
  for (std::size_t i = 0; standard && i < parameters.size(); ++i) {
    centres_[i] = means[i];
    gains_[i] = 1 / std::sqrt(squares[i] - means[i] * means[i]);
  }
}

PlainEncoding::PlainEncoding(const hdf5::Object& group)
    : Encoding(group),
      folds_(group.integer("symmetry") != 0),
      times_(group.read("time_range_s", 2)),
      box_(group.read_box("box_m")),
      centres_(group.read("input_centre")),
      gains_(group.read("input_gain", centres_.size())) {
  potential = group.integer("potential") != 0;
  if (signals != 1 || inputs() != first_coordinate() + (box_.size(2) > 0 ? 3 : 2)) group.fail();
}

void PlainEncoding::save(const hdf5::Object& group) const {
  Encoding::save(group);
  group.set("symmetry", folds_ ? 1 : 0);
  group.set("potential", potential ? 1 : 0);
  group.write("time_range_s", times_);
  group.write_box("box_m", box_);
  group.write("input_centre", centres_);
  group.write("input_gain", gains_);
}

Encoding::CaseCode PlainEncoding::encode(const Case& job) const {
  CaseCode code{.signals = std::vector<float>(job.problem->times().size(), 1)};
  for (const Input& input : parameters)
    code.parameters.push_back(place(job.number(input.key), input.low, input.high));
  for (const double time : job.problem->times()) {
    if (sees_time()) code.times.push_back(place(time, times_[0], times_[1]));
  }
  return code;
}

void PlainEncoding::encode_tile(const Geometry& geometry, const CaseCode& code,
                                std::span<const Site> sites, std::span<float> network_inputs,
                                std::span<float> envelopes) const {
  const std::size_t count = sites.size();
  for (std::size_t at = 0; at < count; ++at) {
    const Folded folded = fold(sites[at].point, folds_ ? geometry.mirrors() : Mirrors{});
    std::size_t next = 0;
    const auto add = [&](float value) {
      network_inputs[next * count + at] =
          static_cast<float>(gains_[next] * (value - centres_[next]));
      ++next;
    };
    for (const float parameter : code.parameters) add(parameter);
    if (sees_time()) add(code.times[sites[at].first_frame]);
    for (std::size_t axis = 0; next < inputs(); ++axis)
      add(place(folded.point[axis], box_.low[axis], box_.high[axis]));
    Vector3 signs = folded.flux_signs;
    if (geometry.dimension() == 2) signs[2] = potential ? folded.current_signs[2] : 0;
    for (std::size_t i = 0; i < 3; ++i) envelopes[i * count + at] = static_cast<float>(signs[i]);
  }
}

bool PlainEncoding::differentiate(const Geometry& geometry, const CaseCode& code, const Site& site,
                                  std::span<float> network_inputs,
                                  std::span<float> envelope) const {
  std::ranges::fill(network_inputs, 0.0F);
  std::ranges::fill(envelope, 0.0F);
  encode_tile(geometry, code, {&site, 1}, network_inputs, envelope);
  // Folding turns a first derivative's sign, which the Laplacian does not feel.
  std::ranges::copy(input_gradients(), &network_inputs[inputs()]);
  return true;
}

std::vector<float> PlainEncoding::input_gradients() const {
  const std::size_t axes = inputs() - first_coordinate();
  std::vector<float> rows(axes * inputs());
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::size_t i = first_coordinate() + axis;
    rows[axis * inputs() + i] = static_cast<float>(2 * gains_[i] * length_scale / box_.size(axis));
  }
  return rows;
}

}  // namespace fluxloop::mlp
