#include "surrogate/mlp/encoding.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/error.h"
#include "core/gemm.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t most_cases_for_mixing = 64;

std::vector<Encoding::Input> nonlinear_parameters(const Study& study) {
  std::vector<Encoding::Input> inputs;
  const auto& parameters = study.design().parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    std::set<double> levels;
    for (const auto& values : study.survey().values) levels.insert(values[i]);
    if (parameters[i].role < Role::material || levels.size() < 2) continue;
    inputs.push_back({parameters[i].key, *levels.begin(), *levels.rbegin(), levels.size() == 2});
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

/// Gram-Schmidt on the columns. Returns the rows that mix them into orthonormal ones, leaving out
/// each column that the earlier ones nearly span.
std::vector<double> orthonormal_mixing(std::vector<std::vector<double>> columns) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const auto add = [](std::vector<double>& to, double factor, const std::vector<double>& other) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * other[i];
  };
  std::vector<std::vector<double>> basis;
  std::vector<std::vector<double>> rows;
  std::vector<double> mixing;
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
    if (dot(column, column) <= 1e-12 * before) continue;
    const double norm = std::sqrt(dot(column, column));
    for (double& value : column) value /= norm;
    for (double& value : row) value /= norm;
    mixing.insert(mixing.end(), row.begin(), row.end());
    basis.push_back(std::move(column));
    rows.push_back(std::move(row));
  }
  return mixing;
}

Box folded_box(Box box, const Mirrors& mirrors) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (mirrors[axis] == Mirror::none) continue;
    const double near = std::max({box.low[axis], -box.high[axis], 0.0});
    box.high[axis] = std::max(-box.low[axis], box.high[axis]);
    box.low[axis] = near;
  }
  return box;
}

std::size_t count_distances(const Geometry& geometry) {
  std::vector<double> distances;
  geometry.interface_distances({}, distances);
  return distances.size();
}

}  // namespace

Encoding::Encoding(const Study& study, int delays) : parameters(nonlinear_parameters(study)) {
  const Survey& survey = study.survey();
  const Case first = study.make_case(0);
  box = folded_box(survey.box, first.problem->geometry().mirrors());
  length_scale =
      0.8 * std::min(survey.finest_scale,
                     std::min({survey.box.size(0), survey.box.size(1), survey.box.size(2)}) / 10);
  distances = count_distances(first.problem->geometry());
  for (const auto& group : survey.groups) {
    if (count_distances(study.make_case(group.front()).problem->geometry()) == distances) continue;
    throw InputError(
        "{}: sweep: in {} faces meet that are apart in another case, and one network "
        "cannot learn both. Keep them apart in every case.",
        study.source(), study.describe_case(group.front()));
  }

  std::vector<Case> cases;
  double end = 0;
  const std::size_t count = std::min(study.design().size(), most_cases_for_mixing);
  for (std::size_t i = 0; i < count; ++i) {
    cases.push_back(
        study.make_case(i * (study.design().size() - 1) / std::max<std::size_t>(count - 1, 1)));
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
  mixing = orthonormal_mixing(std::move(columns));
  signals = mixing.size() / own_signals;
  if (signals == 0) {
    throw InputError("{}: the sources are zero in every case, so there is no field to learn.",
                     study.source());
  }
}

Encoding::Encoding(const hdf5::Object& group)
    : time_constants(group.read("time_constants_s")), mixing(group.read("mixing")) {
  const auto keys = group.read_texts("parameter_key");
  const auto ranges = group.read("parameter_range", 3 * keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    parameters.push_back({keys[i], ranges[3 * i], ranges[3 * i + 1], ranges[3 * i + 2] != 0});
  }
  box = group.read_box("box_m");
  length_scale = group.read("length_scale_m", 1)[0];
  field_scale = group.read("field_scale_T", 1)[0];
  distances = static_cast<std::size_t>(group.integer("distances"));
  signals = static_cast<std::size_t>(group.integer("signals"));
  if (signals == 0 || signals > mixing.size()) group.fail();
}

void Encoding::save(const hdf5::Object& group) const {
  std::vector<std::string> keys;
  std::vector<double> ranges;
  for (const Input& input : parameters) {
    keys.push_back(input.key);
    ranges.insert(ranges.end(), {input.low, input.high, input.sparse ? 1.0 : 0.0});
  }
  group.write("parameter_key", keys);
  group.write("parameter_range", ranges, {keys.size(), 3});
  group.write_box("box_m", box);
  group.write("length_scale_m", {&length_scale, 1});
  group.write("field_scale_T", {&field_scale, 1});
  group.write("time_constants_s", time_constants);
  group.write("mixing", mixing, {signals, mixing.size() / signals});
  group.set("distances", static_cast<int>(distances));
  group.set("signals", static_cast<int>(signals));
}

std::size_t Encoding::inputs() const {
  return parameters.size() + 3 + 2 * distances;
}

Encoding::CaseCode Encoding::encode(const Case& job) const {
  CaseCode code;
  for (const Input& input : parameters) {
    const double value = job.number(input.key);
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
  thread_local std::vector<double> lengths;
  lengths.clear();
  geometry.interface_distances(folded.point, lengths);
  if (lengths.size() != distances)
    throw InputError("the model does not fit this study's geometry. Train it again.");

  auto next = std::ranges::copy(code.parameters, network_inputs.begin()).out;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    *next++ = static_cast<float>(2 * (folded.point[axis] - box.low[axis]) / box.size(axis) - 1);
  }
  // B has a kink at each interface and decays away from it, which these two shapes offer
  // ready-made.
  for (const double length : lengths) {
    const auto depth = static_cast<float>(length / length_scale);
    const float decay = std::exp(-std::min(std::abs(depth), 20.0F));
    *next++ = std::copysign((1 - decay * decay) / (1 + decay * decay), depth);
    *next++ = decay;
  }

  for (std::size_t i = 0; i < 3; ++i) envelope[i] = static_cast<float>(folded.flux_signs[i]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Point behind{1, 1, 1};
    behind[axis] = -1;
    const Vector3 signs = fold(behind, mirrors).flux_signs;
    const float rise = std::tanh(static_cast<float>(folded.point[axis] / (2 * length_scale)));
    for (std::size_t i = 0; i < 3; ++i) envelope[i] *= signs[i] < 0 ? rise : 1;
  }
}

}  // namespace fluxloop::mlp
