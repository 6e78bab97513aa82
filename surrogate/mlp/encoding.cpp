#include "surrogate/mlp/encoding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/error.h"
#include "core/gemm.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t most_cases_for_mixing = 512;

std::vector<Setting> nonlinear_settings(const Case& job) {
  std::vector<Setting> settings = job.settings;
  std::erase_if(settings, [](const Setting& setting) {
    return !setting.number || setting.role < Role::material;
  });
  return job.problem->similarity_parameters(std::move(settings));
}

std::size_t count_features(const Geometry& geometry) {
  std::vector<float> features;
  geometry.add_features({}, 1, features);
  return features.size();
}

/// The settings that vary over the cases. Every case must also have the same `features`.
std::vector<Encoding::Input> varying_inputs(const Study& study, std::size_t features) {
  std::map<std::string, std::set<double>> levels;
  std::map<std::string, Role> roles;
  for (std::size_t index = 0; index < study.design().size(); ++index) {
    const Case job = study.make_case(index);
    for (const Setting& setting : nonlinear_settings(job)) {
      levels[setting.key].insert(setting.number.value_or(0));
      roles[setting.key] = setting.role;
    }
    if (count_features(job.problem->geometry()) == features) continue;
    throw InputError(
        "{}: sweep: in {} faces meet that are apart in another case, and one network "
        "cannot learn both. Keep them apart in every case.",
        study.source(), study.describe_case(index));
  }
  std::vector<Encoding::Input> inputs;
  for (const auto& [key, values] : levels) {
    if (values.size() > 1)
      inputs.push_back({key, *values.begin(), *values.rbegin(), values.size() == 2,
                        roles[key] == Role::geometry});
  }
  return inputs;
}

/// Evenly spaced in their logarithm, from below the source's fastest change to beyond the run.
std::vector<double> spread_time_constants(const Problem& problem, double end, int count) {
  std::vector<double> constants;
  if (problem.waveform() == nullptr) return constants;
  const double shortest =
      std::max(problem.times().front() / 4, std::min(problem.waveform()->rise_time(end), end) / 20);
  for (int k = 0; k < count; ++k) {
    constants.push_back(shortest *
                        std::pow(1.5 * end / shortest, count > 1 ? k / (count - 1.0) : 0.5));
  }
  return constants;
}

/// Gram-Schmidt on the columns. Each gives a row of `mixing`, which makes the next orthonormal
/// column; or, if the earlier ones nearly span it, a row of `relations`, which makes nearly
/// nothing.
void orthonormalise(std::vector<std::vector<double>> columns, std::vector<double>& mixing,
                    std::vector<double>& relations) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto add = [](std::vector<double>& to, double factor, const std::vector<double>& other) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * other[i];
  };
  std::vector<std::vector<double>> basis;
  std::vector<std::vector<double>> rows;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::vector<double>& column = columns[k];
    std::vector<double> row(columns.size());
    row[k] = 1;
    const double before = dot(column, column);
    for (std::size_t j = 0; j < basis.size(); ++j) {
      const double overlap = dot(column, basis[j]);
      add(column, -overlap, basis[j]);
      add(row, -overlap, rows[j]);
    }
    if (dot(column, column) <= 1e-12 * before) {
      relations.insert(relations.end(), row.begin(), row.end());
      continue;
    }
    const double norm = std::sqrt(dot(column, column));
    for (double& value : column) value /= norm;
    for (double& value : row) value /= norm;
    mixing.insert(mixing.end(), row.begin(), row.end());
    basis.push_back(std::move(column));
    rows.push_back(std::move(row));
  }
}

}  // namespace

Encoding::Encoding(const Study& study, int delays) {
  const Survey& survey = study.survey();
  const Case first = study.make_case(0);
  length_scale =
      0.8 * std::min(survey.finest_scale, survey.box.size(survey.box.axes_by_size()[0]) / 10);
  features = count_features(first.problem->geometry());
  parameters = varying_inputs(study, features);

  std::vector<Case> cases;
  double end = 0;
  std::vector<std::size_t> indices(study.design().size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::shuffle(indices, Random(0, 0).engine());
  indices.resize(std::min(indices.size(), most_cases_for_mixing));
  for (const std::size_t index : indices) {
    cases.push_back(study.make_case(index));
    end = std::max(end, cases.back().problem->times().back());
  }
  time_constants = spread_time_constants(*first.problem, end, delays);
  std::vector<std::vector<double>> columns;
  for (const Case& job : cases) {
    const std::vector<double> values = job.problem->source_signals(time_constants);
    columns.resize(values.size() / job.problem->times().size());
    for (std::size_t i = 0; i < values.size(); ++i)
      columns[i % columns.size()].push_back(values[i]);
  }
  const std::size_t own_signals = columns.size();
  orthonormalise(std::move(columns), mixing, relations);
  signals = mixing.size() / own_signals;
  if (signals == 0) {
    throw InputError("{}: the sources are zero in every case, so there is no field to learn.",
                     study.source());
  }
}

Encoding::Encoding(const hdf5::Object& group)
    : time_constants(group.read("time_constants_s")),
      mixing(group.read("mixing")),
      relations(group.read("relations")) {
  const auto keys = group.read_texts("parameter_key");
  const auto ranges = group.read("parameter_range", 4 * keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    parameters.push_back({keys[i], ranges[4 * i], ranges[4 * i + 1], ranges[4 * i + 2] != 0,
                          ranges[4 * i + 3] != 0});
  }

  length_scale = group.read("length_scale_m", 1)[0];
  field_scale = group.read("field_scale_T", 1)[0];
  features = static_cast<std::size_t>(group.integer("features"));
  signals = static_cast<std::size_t>(group.integer("signals"));
  if (signals == 0 || signals > mixing.size()) group.fail();
}

void Encoding::save(const hdf5::Object& group) const {
  std::vector<std::string> keys;
  std::vector<double> ranges;
  for (const Input& input : parameters) {
    keys.push_back(input.key);
    ranges.insert(ranges.end(),
                  {input.low, input.high, input.sparse ? 1.0 : 0.0, input.moves_faces ? 1.0 : 0.0});
  }
  group.write("parameter_key", keys);
  group.write("parameter_range", ranges, {keys.size(), 4});
  group.write("relations", relations);
  group.write("length_scale_m", {&length_scale, 1});
  group.write("field_scale_T", {&field_scale, 1});
  group.write("time_constants_s", time_constants);
  group.write("mixing", mixing, {signals, mixing.size() / signals});
  group.set("features", static_cast<int>(features));
  group.set("signals", static_cast<int>(signals));
}

std::size_t Encoding::inputs() const {
  return parameters.size() + features;
}

Encoding::CaseCode Encoding::encode(const Case& job) const {
  CaseCode code;
  const Case similar{.settings = nonlinear_settings(job)};
  for (const Input& input : parameters) {
    const double value = similar.number(input.key);
    const double share = input.low > 0
                             ? std::log(value / input.low) / std::log(input.high / input.low)
                             : (value - input.low) / (input.high - input.low);
    code.parameters.push_back(static_cast<float>(2 * share - 1));
  }
  const std::vector<double> own = job.problem->source_signals(time_constants);
  const std::size_t frames = job.problem->times().size();
  const std::size_t width = own.size() / frames;
  if (width * signals != mixing.size())
    throw InputError("the model does not fit this study's sources. Train it again.");
  double broken = 0;
  for (std::size_t row = 0; row + width <= relations.size(); row += width) {
    for (std::size_t at = 0; at < own.size(); at += width) {
      broken += std::pow(std::inner_product(&own[at], &own[at] + width, &relations[row], 0.0), 2);
    }
  }
  code.familiar = broken <= 1e-8 * std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
  std::vector<double> mixed(frames * signals);
  multiply(MatrixView{own.data(), frames, width}, MatrixView{mixing.data(), signals, width}.t(),
           MatrixView{mixed.data(), frames, signals});
  const double size = std::sqrt(std::inner_product(mixed.begin(), mixed.end(), mixed.begin(), 0.0) /
                                static_cast<double>(mixed.size()));
  for (const double value : mixed)
    code.signals.push_back(static_cast<float>(size > 0 ? value / size : 0));
  code.strength = size * field_scale;
  return code;
}

void Encoding::encode(const Geometry& geometry, const CaseCode& code, const Point& point,
                      std::span<float> network_inputs, std::span<float, 3> envelope) const {
  const Mirrors mirrors = geometry.mirrors();
  const Folded folded = fold(point, mirrors);
  thread_local std::vector<float> own;
  own.clear();
  geometry.add_features(folded.point, length_scale, own);
  if (own.size() != features)
    throw InputError("the model does not fit this study's geometry. Train it again.");
  std::ranges::copy(own, std::ranges::copy(code.parameters, network_inputs.begin()).out);

  const Vector3 signed_falloff = geometry.falloff(point) * folded.flux_signs;
  for (std::size_t i = 0; i < 3; ++i) envelope[i] = static_cast<float>(signed_falloff[i]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Point behind{1, 1, 1};
    behind[axis] = -1;
    const Vector3 signs = fold(behind, mirrors).flux_signs;
    const float rise = std::tanh(static_cast<float>(folded.point[axis] / (2 * length_scale)));
    for (std::size_t i = 0; i < 3; ++i) envelope[i] *= signs[i] < 0 ? rise : 1;
  }
}

}  // namespace fluxloop::mlp
