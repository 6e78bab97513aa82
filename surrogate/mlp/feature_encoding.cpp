#include "surrogate/mlp/feature_encoding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/error.h"
#include "core/inline_math.h"
#include "core/vector_clones.h"
#include "core/vectors.h"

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

/// The signals of the strongest frame, without their delayed copies and for a waveform of one.
std::vector<double> sources_of(const Problem& problem) {
  const std::vector<double> signals = problem.source_signals({});
  const auto times = problem.times();
  const auto level = [&](double time) {
    return problem.waveform() != nullptr ? problem.waveform()->at(time) : 1;
  };
  const auto strongest =
      std::ranges::max_element(times, {}, [&](double time) { return std::abs(level(time)); });
  const std::size_t width = signals.size() / times.size();
  // The pulse is over before the first output time, so the frames cannot tell the sources apart.
  if (level(*strongest) == 0) return std::vector(width, 1.0);
  std::vector<double> sources;
  add_scaled(sources, 1 / level(*strongest),
             std::span(signals).subspan((strongest - times.begin()) * width, width));
  return sources;
}

std::size_t count_features(const Geometry& geometry) {
  std::vector<float> features;
  geometry.add_features({}, 1, features);
  return features.size();
}

/// Writes [feature][point]. False if the geometry has more or fewer than `count`.
bool write_features(const Geometry& geometry, const FoldedTile& tile, double length,
                    std::size_t count, float* rows) {
  if (const auto* tiled = dynamic_cast<const TiledGeometry*>(&geometry)) {
    if (tiled->feature_count() != count) return false;
    tiled->write_features(tile, length, rows);
    return true;
  }
  thread_local std::vector<float> kept;
  std::vector<float>& own = kept;
  for (std::size_t i = 0; i < tile.size(); ++i) {
    own.clear();
    geometry.add_features(tile[i], length, own);
    if (own.size() != count) return false;
    for (std::size_t k = 0; k < count; ++k) rows[k * tile.size() + i] = own[k];
  }
  return true;
}

FLUXLOOP_VECTOR_CLONES void write_edge_inputs(std::span<const double> distances,
                                              std::span<const double> scales, float* rows) {
  for (const double scale : scales) {
    const double rate = 1 / scale;
    for (const double distance : distances)
      *rows++ = 3 * decay_over(static_cast<float>(rate * distance));
  }
}

/// Multiplies each component that is odd across a mirror by the hyperbolic tangent of half the
/// signed distance from it.
FLUXLOOP_VECTOR_CLONES void impose_mirrors(const Mirrors& mirrors, std::span<const Site> sites,
                                           double per_length, float* envelopes) {
  const std::size_t count = sites.size();
  std::array<float, FoldedTile::capacity> factors;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (mirrors[axis] == Mirror::none) continue;
    for (std::size_t i = 0; i < count; ++i)
      factors[i] = static_cast<float>(sites[i].point[axis] * per_length);
    for (float& factor : std::span(factors).first(count)) {
      const float decay = decay_over(std::abs(factor));
      factor = std::copysign((1 - decay) / (1 + decay), factor);
    }
    for (std::size_t component = 0; component < 3; ++component) {
      if (!flux_is_odd(mirrors[axis], axis, component)) continue;
      for (std::size_t i = 0; i < count; ++i) envelopes[component * count + i] *= factors[i];
    }
  }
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
  std::vector<std::vector<double>> basis;
  std::vector<std::vector<double>> rows;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::vector<double>& column = columns[k];
    std::vector<double> row(columns.size());
    row[k] = 1;
    const double before = inner(column, column);
    for (std::size_t j = 0; j < basis.size(); ++j) {
      const double overlap = inner(column, basis[j]);
      add_scaled(column, -overlap, basis[j]);
      add_scaled(row, -overlap, rows[j]);
    }
    if (inner(column, column) <= 1e-12 * before) {
      relations.insert(relations.end(), row.begin(), row.end());
      continue;
    }
    const double norm = std::sqrt(inner(column, column));
    for (double& value : column) value /= norm;
    for (double& value : row) value /= norm;
    mixing.insert(mixing.end(), row.begin(), row.end());
    basis.push_back(std::move(column));
    rows.push_back(std::move(row));
  }
}

}  // namespace

FeatureEncoding::FeatureEncoding(const Study& study, int delays)
    : Encoding(study, nonlinear_settings) {
  const Case first = study.make_case(0);
  features_ = count_features(first.problem->geometry());
  if (std::isfinite(first.problem->geometry().edge_distance({}))) edge_scales_ = {0.25, 1};
  const bool reshaped =
      std::ranges::count(study.design().parameters(), Role::geometry, &Parameter::role) > 0;
  for (std::size_t index = 1; reshaped && index < study.design().size(); ++index) {
    if (count_features(study.make_case(index).problem->geometry()) == features_) continue;
    throw InputError(
        "{}: sweep: in {} faces meet that are apart in another case, and one network cannot learn "
        "both. Keep them apart in every case.",
        study.source(), study.describe_case(index));
  }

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
  time_constants_ = spread_time_constants(*first.problem, end, delays);
  std::vector<std::vector<double>> columns;
  for (const Case& job : cases) {
    const std::vector<double> values = job.problem->source_signals(time_constants_);
    columns.resize(values.size() / job.problem->times().size());
    for (std::size_t i = 0; i < values.size(); ++i)
      columns[i % columns.size()].push_back(values[i]);
  }
  const std::size_t own_signals = columns.size();
  orthonormalise(std::move(columns), mixing_, relations_);
  signals = mixing_.size() / own_signals;
  if (signals == 0) {
    throw InputError("{}: the sources are zero in every case, so there is no field to learn.",
                     study.source());
  }
}

FeatureEncoding::FeatureEncoding(const hdf5::Object& group)
    : Encoding(group),
      features_(group.integer("features")),
      time_constants_(group.read("time_constants_s")),
      mixing_(group.read("mixing")),
      relations_(group.read("relations")) {
  if (signals == 0 || signals > mixing_.size()) group.fail();
  // Format 1 has none.
  if (group.has("edge_scales")) edge_scales_ = group.read("edge_scales");
}

void FeatureEncoding::save(const hdf5::Object& group) const {
  Encoding::save(group);
  group.write("relations", relations_);
  group.write("edge_scales", edge_scales_);
  group.write("time_constants_s", time_constants_);
  group.write("mixing", mixing_, {signals, mixing_.size() / signals});
  group.set("features", static_cast<int>(features_));
}

Encoding::CaseCode FeatureEncoding::encode(const Case& job) const {
  CaseCode code{.sources = sources_of(*job.problem)};
  const Case similar{.settings = nonlinear_settings(job)};
  for (const Input& input : parameters) {
    const double value = similar.number(input.key);
    const double share = input.low > 0
                             ? std::log(value / input.low) / std::log(input.high / input.low)
                             : (value - input.low) / (input.high - input.low);
    code.parameters.push_back(static_cast<float>(2 * share - 1));
  }
  const std::vector<double> own = job.problem->source_signals(time_constants_);
  const std::size_t width = own.size() / job.problem->times().size();
  if (width * signals != mixing_.size())
    throw InputError("the model does not fit this study's sources. Train it again.");
  const auto times_rows = [&](std::span<const double> matrix) {
    std::vector<double> products;
    for (std::size_t at = 0; at < own.size(); at += width) {
      for (std::size_t row = 0; row + width <= matrix.size(); row += width)
        products.push_back(inner({&own[at], width}, matrix.subspan(row)));
    }
    return products;
  };
  const std::vector<double> broken = times_rows(relations_);
  code.familiar = inner(broken, broken) <= 1e-8 * inner(own, own);
  const std::vector<double> mixed = times_rows(mixing_);
  code.size = std::sqrt(inner(mixed, mixed) / static_cast<double>(mixed.size()));
  for (const double value : mixed)
    code.signals.push_back(static_cast<float>(code.size > 0 ? value / code.size : 0));
  return code;
}

void FeatureEncoding::encode_tile(const Geometry& geometry, const CaseCode& code,
                                  std::span<const Site> sites, std::span<float> network_inputs,
                                  std::span<float> envelopes) const {
  const std::size_t count = sites.size();
  const FoldedTile tile = fold_sites(geometry, sites);
  float* rows = network_inputs.data();
  for (const float parameter : code.parameters) rows = std::fill_n(rows, count, parameter);
  if (!write_features(geometry, tile, length_scale, features_, rows))
    throw InputError("the model does not fit this study's geometry. Train it again.");
  if (!edge_scales_.empty()) {
    std::array<double, FoldedTile::capacity> distances;
    write_edge_distances(geometry, tile, distances.data());
    write_edge_inputs({distances.data(), count}, edge_scales_, rows + features_ * count);
  }
  const bool planar = geometry.dimension() == 2;
  for (std::size_t i = 0; i < count; ++i) {
    const auto falloff = static_cast<float>(geometry.falloff(sites[i].point));
    envelopes[i] = envelopes[count + i] = falloff;
    envelopes[2 * count + i] = planar ? 0 : falloff;
  }
  impose_mirrors(geometry.mirrors(), sites, 1 / length_scale, envelopes.data());
}

// The features are cheap and vary over a length scale, so central differences give their
// derivatives to a part in a thousand. At a kink those of two widths disagree.
bool FeatureEncoding::differentiate(const Geometry& geometry, const CaseCode& code,
                                    const Site& site, std::span<float> network_inputs,
                                    std::span<float> envelope) const {
  constexpr float step = 0.03F;
  constexpr float kink = 0.05F;
  constexpr std::array offsets{-2 * step, -step, step, 2 * step};
  const std::size_t count = inputs();
  const std::size_t axes = geometry.dimension();
  // The site itself comes last.
  std::vector<Site> stencil(axes * offsets.size() + 1, site);
  for (std::size_t i = 0; i + 1 < stencil.size(); ++i)
    stencil[i].point[i / offsets.size()] += offsets[i % offsets.size()] * length_scale;
  std::vector<float> values((count + 3) * stencil.size());
  encode_tile(geometry, code, stencil, values, std::span(values).last(3 * stencil.size()));
  for (std::size_t i = 0; i < count + 3; ++i) {
    const auto entry = [&](std::size_t stream) -> float& {
      return i < count ? network_inputs[stream * count + i] : envelope[3 * stream + i - count];
    };
    const float centre = values[(i + 1) * stencil.size() - 1];
    entry(0) = centre;
    entry(axes + 1) = 0;
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const float* line = &values[i * stencil.size() + axis * offsets.size()];
      const float curvature = (line[1] - 2 * centre + line[2]) / (step * step);
      if (std::abs(curvature - (line[0] - 2 * centre + line[3]) / (4 * step * step)) > kink)
        return false;
      entry(axis + 1) = (line[2] - line[1]) / (2 * step);
      entry(axes + 1) += curvature;
    }
  }
  return true;
}

}  // namespace fluxloop::mlp
