#include "surrogate/mlp/interpolation_check.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vectors.h"

namespace fluxloop::mlp {
namespace {

constexpr std::size_t reference_points = 32;
constexpr std::size_t reference_frames = 3;
constexpr std::size_t most_draws = 256;
constexpr std::size_t most_candidates = 2048;
constexpr std::size_t most_cases = 192;
/// At least this share of the network's error is taken to change from one case to the next.
/// With less, the process would learn the network's faults from cases that lie close together.
constexpr double least_noise = 0.5;

/// The middle frames of equal shares of the signals' energy. The signals are [frame][`width`].
std::vector<std::size_t> choose_frames(std::span<const float> signals, std::size_t width) {
  std::vector<double> energies;
  double sum = 0;
  for (const float signal : signals) energies.push_back(sum += signal * signal);
  std::vector<std::size_t> frames(std::min(reference_frames, signals.size() / width));
  std::iota(frames.begin(), frames.end(), 0);
  if (frames.size() * width == signals.size()) return frames;
  for (std::size_t& frame : frames) {
    const double energy = sum * (static_cast<double>(frame) + 0.5) / reference_frames;
    frame = (std::ranges::lower_bound(energies, energy) - energies.begin()) / width;
  }
  return frames;
}

/// Of values that are [frame][`width`]. A shorter run gives its last frame for those that it lacks.
std::vector<double> in_frames(std::span<const float> values, std::size_t width,
                              std::span<const std::size_t> frames) {
  std::vector<double> chosen;
  for (const std::size_t frame : values.empty() ? frames.first(0) : frames) {
    const auto own = values.subspan(std::min(frame * width, values.size() - width), width);
    chosen.insert(chosen.end(), own.begin(), own.end());
  }
  return chosen;
}

std::vector<double> scaled(double factor, std::vector<double> values) {
  for (double& value : values) value *= factor;
  return values;
}

/// The same series for every geometry.
std::vector<Point> draw_near_material(const Geometry& geometry, double spread, std::size_t count) {
  static const Random seeded(0, 7);
  Random random = seeded;
  std::vector<Point> points(count);
  for (Point& point : points) point = geometry.draw_near_material(random, spread);
  return points;
}

}  // namespace

InterpolationCheck::InterpolationCheck(const Encoding& encoding, const PackedNetwork& network,
                                       const SquaredErrors& errors, const Study& study,
                                       std::vector<std::size_t> cases, const Box& box)
    : encoding_(&encoding), network_(&network) {
  std::ranges::sort(cases);
  std::ranges::shuffle(cases, Random(0, 8).engine());
  std::vector<Encoding::CaseCode> codes;
  std::vector<std::shared_ptr<const Problem>> problems;
  for (std::size_t i = 0; i < cases.size() && codes.size() < most_candidates; ++i) {
    const Case job = study.make_case(cases[i]);
    if (Encoding::CaseCode code = encoding.encode(job); code.size > 0) {
      codes.push_back(std::move(code));
      problems.push_back(job.problem);
    }
  }
  span_sources(codes);
  // A face that sweeps past a point gives its field a kink, which says nothing about the network.
  const bool faces_move = std::ranges::any_of(encoding.parameters, &Encoding::Input::moves_faces);
  choose_points(problems.front()->geometry(), box, (faces_move ? 2 : 1) * reference_points);

  std::vector<GaussianProcess::Input> candidates;
  for (const Encoding::CaseCode& code : codes) candidates.push_back(input_of(code));
  const auto chosen = GaussianProcess::most_informative(candidates, most_cases);
  std::vector<GaussianProcess::Input> inputs;
  std::vector<double> fields;
  for (const std::size_t index : chosen) {
    const Geometry& geometry = problems[index]->geometry();
    const Predictor predictor = predictor_at(geometry, inputs.emplace_back(candidates[index]));
    const std::vector<Site> sites = reference_sites(geometry);
    const std::vector<double> field = predictor.field(sites, 1);
    add_scaled(errors_, 1.0 / static_cast<double>(chosen.size() * 3 * sites.front().frames),
               errors(predictor, sites, field));
    fields.insert(fields.end(), field.begin(), field.end());
  }
  for (double& error : errors_) error = std::sqrt(error);
  normalise(fields);
  if (faces_move) fields = keep_smoothest(GaussianProcess(inputs, fields, least_noise), fields);
  process_.emplace(std::move(inputs), std::move(fields), least_noise);
}

// Gram-Schmidt with pivoting. The signals are linear in the sources, so they are carried along.
void InterpolationCheck::span_sources(std::span<const Encoding::CaseCode> codes) {
  const auto frames = choose_frames(codes.front().signals, encoding_->signals);
  times_ = in_frames(codes.front().times, 1, frames);
  std::vector<std::vector<double>> sources;
  std::vector<std::vector<double>> signals;
  for (const Encoding::CaseCode& code : codes) {
    const double size = std::sqrt(inner(code.sources, code.sources));
    sources.push_back(scaled(1 / size, code.sources));
    signals.push_back(
        scaled(code.size / size, in_frames(code.signals, encoding_->signals, frames)));
  }
  const auto square = [](const std::vector<double>& vector) { return inner(vector, vector); };
  for (;;) {
    const auto next = std::ranges::max_element(sources, {}, square);
    const double size = std::sqrt(square(*next));
    if (!(size > 1e-5)) break;
    signals_.push_back(scaled(1 / size, signals[next - sources.begin()]));
    sources_.push_back(scaled(1 / size, *next));
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const double overlap = inner(sources[i], sources_.back());
      add_scaled(sources[i], -overlap, sources_.back());
      add_scaled(signals[i], -overlap, signals_.back());
    }
  }
  // The process takes sources of about unit size.
  const std::vector<double> first = input_of(codes.front()).sources;
  for (std::vector<double>& row : signals_) row = scaled(std::sqrt(square(first)), row);
}

void InterpolationCheck::choose_points(const Geometry& geometry, const Box& box,
                                       std::size_t count) {
  const std::vector<Point> draws =
      draw_near_material(geometry, encoding_->length_scale, most_draws);
  for (std::size_t i = 0; i < draws.size() && points_.size() < 3 * count; ++i) {
    if (box.contains(draws[i]) && geometry.is_sampled(draws[i]))
      points_.insert(points_.end(), {static_cast<double>(i), 0, 0, 0});
  }
  const Box surroundings = geometry.surroundings();
  Random random(0, 9);
  for (int tries = 0; points_.size() < 4 * count; ++tries) {
    const Point point = random.in(box);
    if (!geometry.is_sampled(point) && tries < 100'000) continue;
    points_.push_back(-1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double size = surroundings.size(axis);
      points_.push_back(size > 0 ? (point[axis] - surroundings.low[axis]) / size : 0);
    }
  }
}

std::vector<double> InterpolationCheck::keep_smoothest(const GaussianProcess& process,
                                                       std::span<const double> fields) {
  const std::vector<double> by_output = process.leave_one_out_errors();
  const std::size_t width = by_output.size() / errors_.size();
  std::vector<double> by_point(errors_.size());
  for (std::size_t i = 0; i < by_output.size(); ++i) by_point[i / width] += by_output[i];
  std::vector<std::size_t> order(by_point.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t point) { return by_point[point]; });
  order.resize(reference_points);
  const auto pick = [&](std::span<const double> rows, std::size_t each) {
    std::vector<double> picked;
    for (; !rows.empty(); rows = rows.subspan(each * by_point.size())) {
      for (const std::size_t point : order)
        std::ranges::copy(rows.subspan(each * point, each), std::back_inserter(picked));
    }
    return picked;
  };
  points_ = pick(points_, 4);
  errors_ = pick(errors_, 1);
  return pick(fields, width);
}

// The sources are scaled to signals with a mean square of one, for which errors are tabulated.
GaussianProcess::Input InterpolationCheck::input_of(const Encoding::CaseCode& code) const {
  GaussianProcess::Input input{{code.parameters.begin(), code.parameters.end()}};
  for (const std::vector<double>& vector : sources_)
    input.sources.push_back(inner(vector, code.sources));
  std::vector<double> signals;
  for (std::size_t k = 0; k < signals_.size(); ++k)
    add_scaled(signals, input.sources[k], signals_[k]);
  const double size = std::sqrt(inner(signals, signals) / static_cast<double>(signals.size()));
  for (std::size_t k = 0; k < signals_.size(); ++k) input.sources[k] /= size;
  return input;
}

Predictor InterpolationCheck::predictor_at(const Geometry& geometry,
                                           const GaussianProcess::Input& input) const {
  std::vector<double> signals;
  for (std::size_t k = 0; k < signals_.size(); ++k)
    add_scaled(signals, input.sources[k], signals_[k]);
  return {*encoding_,
          *network_,
          geometry,
          {.parameters = {input.parameters.begin(), input.parameters.end()},
           .times = {times_.begin(), times_.end()},
           .signals = {signals.begin(), signals.end()}}};
}

std::vector<Site> InterpolationCheck::reference_sites(const Geometry& geometry) const {
  double last = -1;
  for (std::size_t at = 0; at < points_.size(); at += 4) last = std::max(last, points_[at]);
  const std::vector<Point> draws =
      draw_near_material(geometry, encoding_->length_scale, static_cast<std::size_t>(last + 1));
  const Box surroundings = geometry.surroundings();
  std::vector<Point> points;
  for (std::span row = points_; !row.empty(); row = row.subspan(4)) {
    points.push_back(row[0] >= 0 ? draws[static_cast<std::size_t>(row[0])]
                                 : surroundings.at({row[1], row[2], row[3]}));
  }
  return sites_at(points, 0, signals_.front().size() / encoding_->signals);
}

void InterpolationCheck::normalise(std::span<double> fields) const {
  const std::size_t width = 3 * signals_.front().size() / encoding_->signals;
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] /= errors_[i / width % errors_.size()];
}

double InterpolationCheck::doubt(const Geometry& geometry, const Encoding::CaseCode& code) const {
  if (code.sources.size() != sources_.front().size()) return INFINITY;
  const GaussianProcess::Input input = input_of(code);
  std::vector<double> field = predictor_at(geometry, input).field(reference_sites(geometry), 1);
  normalise(field);
  const auto [mean, variance] = process_.value().at(input);
  add_scaled(field, -1, mean);
  // The spread that the noise leaves among the cases is part of the expected error already.
  const double spread = std::sqrt(std::max(variance - least_noise * least_noise, 0.0));
  return std::sqrt(inner(field, field) / static_cast<double>(field.size())) + spread;
}

InterpolationCheck::InterpolationCheck(const Encoding& encoding, const PackedNetwork& network,
                                       const hdf5::Object& group)
    : encoding_(&encoding),
      network_(&network),
      times_(group.read("times")),
      errors_(group.read("expected_error_T")) {
  const auto read_rows = [&](const std::string& path) {
    const hdf5::Shape shape = group.child(path).shape();
    if (shape.size() != 2 || shape[0] == 0 || shape[1] == 0) group.fail();
    const std::vector<double> values = group.read(path);
    std::vector<std::vector<double>> rows;
    for (std::size_t at = 0; at < values.size(); at += shape[1])
      rows.emplace_back(&values[at], &values[at] + shape[1]);
    return rows;
  };
  sources_ = read_rows("sources");
  signals_ = read_rows("signals");
  points_ = group.read("points", 4 * errors_.size());
  const std::size_t frames = signals_.front().size() / encoding.signals;
  if (errors_.empty() || signals_.size() != sources_.size() ||
      frames * encoding.signals != signals_.front().size() ||
      times_.size() != (encoding.sees_time() ? frames : 0))
    group.fail();
  for (std::size_t at = 0; at < points_.size(); at += 4) {
    if (!(points_[at] >= -1 && points_[at] < most_draws)) group.fail();
  }
  process_.emplace(group.child("process"), encoding.parameters.size(), sources_.size(),
                   3 * frames * errors_.size());
}

void InterpolationCheck::save(const hdf5::Object& group) const {
  const auto write_rows = [&](const std::string& path, std::span<const std::vector<double>> rows) {
    std::vector<double> values;
    for (const auto& row : rows) values.insert(values.end(), row.begin(), row.end());
    group.write(path, values, {rows.size(), rows.front().size()});
  };
  write_rows("sources", sources_);
  write_rows("signals", signals_);
  group.write("times", times_);
  group.write("points", points_, {errors_.size(), 4});
  group.write("expected_error_T", errors_);
  process_.value().save(group.add_group("process"));
}

}  // namespace fluxloop::mlp
