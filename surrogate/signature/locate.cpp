#include "surrogate/signature/locate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/error.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipole_grid.h"

namespace fluxloop::signature {
namespace {

constexpr std::size_t most_probes = 160;
constexpr double most_dipoles = 64;
/// A line is a rough model, and chasing a smaller relative misfit than this only contorts it.
constexpr double least_misfit = 0.03;
// In distances from the line to the nearest probe:
constexpr double half_width = 0.45;
constexpr double half_beam = 0.85;
constexpr double overhang = 0.25;

struct Line {
  std::size_t axis = 0;
  Point centre{};
  double half_length = 0;
  double cost = std::numeric_limits<double>::infinity();

  [[nodiscard]] Box box() const {
    Box result{centre, centre};
    result.low[axis] -= half_length;
    result.high[axis] += half_length;
    return result;
  }
};

/// Scores lines by the evidence for them, which unlike the misfit does not favour a long line.
class LineScorer {
 public:
  explicit LineScorer(Measurement measured) : measured_(std::move(measured)) {
    // An offset that dwarfs the signature would hide where that is strong.
    const auto [middle, scatter] = measured_.median_and_scatter();
    for (std::size_t i = 0; i < measured_.flux.size(); ++i) {
      if (std::abs(middle[i % 3]) > 3 * scatter[i % 3]) measured_.flux[i] -= middle[i % 3];
    }
    for (std::size_t i = 0; i < measured_.flux.size(); ++i) {
      if (i % 3 == 0) sizes_.push_back(0);
      if (!std::isnan(measured_.flux[i]))
        sizes_.back() = std::hypot(sizes_.back(), measured_.flux[i]);
    }
    std::vector<double> sorted = sizes_;
    std::ranges::sort(sorted);
    strong_ = std::max(sorted[sorted.size() * 9 / 10], 1e-3 * sorted.back());
  }

  /// The middle of the strong fields, with no weight for one that stands out from the rest.
  [[nodiscard]] Point anomaly() const {
    Point sum{};
    double total = 0;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      const double weight = std::pow(std::min(sizes_[i] / strong_, 1.0), 4);
      sum = sum + weight * measured_.points[i];
      total += weight;
    }
    return (1 / total) * sum;
  }

  [[nodiscard]] Line scored(Line line) const {
    // Seen from the probes the dipoles must merge into a line, or their spacing would pass for a
    // prior.
    const double needed =
        std::ceil(2 * line.half_length / (0.35 * standoff(line.box(), measured_.points)));
    line.cost = std::numeric_limits<double>::infinity();
    if (!(needed <= most_dipoles)) return line;
    const Observations seen(dipole_grid(line.box(), static_cast<std::size_t>(needed), 1),
                            measured_);
    // The columns are the dipoles, a constant offset and the data. Errors count against each
    // probe's own size, so that an outlier cannot outweigh the rest.
    const std::size_t count = seen.fields.columns;
    Matrix weighted(seen.values.size(), count + 4);
    const double scale = 1 / std::sqrt(inner(seen.fields.values, seen.fields.values) /
                                       static_cast<double>(seen.values.size()));
    for (std::size_t i = 0; i < weighted.rows; ++i) {
      const double weight = 1 / (sizes_[seen.places[i] / 3] / strong_ + 0.2);
      for (std::size_t j = 0; j < count; ++j) weighted(i, j) = weight * scale * seen.fields(i, j);
      weighted(i, count + seen.places[i] % 3) = weight;
      weighted(i, count + 3) = weight * seen.values[i] / strong_;
    }
    Matrix gram(weighted.columns, weighted.columns);
    add_gram(gram, weighted, true);
    for (const double ridge : {1e-1, 1e-2, 1e-3, 1e-4, 1e-6})
      line.cost = std::min(line.cost, cost(gram, ridge, weighted.rows));
    return line;
  }

 private:
  /// Minus the log of the evidence, with the noise at its best. The last pivot is the misfit.
  static double cost(Matrix gram, double ridge, std::size_t values) {
    const std::size_t last = gram.rows - 1;
    for (std::size_t i = 0; i < last; ++i) gram(i, i) += ridge;
    gram(last, last) *= 1 + least_misfit * least_misfit;
    if (!factorise(gram)) return std::numeric_limits<double>::infinity();
    double sum = static_cast<double>(values) * std::log(gram(last, last));
    for (std::size_t i = 0; i < last; ++i) sum += std::log(gram(i, i) / std::sqrt(ridge));
    return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
  }

  Measurement measured_;
  std::vector<double> sizes_;
  double strong_ = 0;
};

/// A compass search over the centre and the length, in steps that start at a share of `size`.
Line refine(const LineScorer& scorer, Line best, double size) {
  for (int round = 0, halvings = 0; round < 40 && halvings < 5; ++round) {
    const double before = best.cost;
    for (std::size_t move = 0; move < 14; ++move) {
      double step = std::ldexp(move % 2 == 0 ? 0.3 : -0.3, -halvings) * size;
      // An end beyond the probes feels no small step, so large cuts are tried too.
      if (move >= 10) step = (move % 2 == 0 ? -0.6 : -0.3) * best.half_length;
      Line line = best;
      if (move < 6) {
        line.centre[move / 2] += step;
      } else {  // Moves one end.
        line.half_length = std::max(line.half_length + step, 0.01 * size);
        line.centre[line.axis] += (move / 2) % 2 == 0 ? step : -step;
      }
      best = std::ranges::min(best, scorer.scored(line), {}, &Line::cost);
    }
    if (best.cost > before - 0.5) ++halvings;
  }
  return best;
}

/// The best of some lines on every side of the anomaly, at one distance from it.
Line first_guess(const LineScorer& scorer, double distance) {
  const Point anomaly = scorer.anomaly();
  Line best;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // The last side is the anomaly itself, for probes that surround the sources.
    for (std::size_t side = 0; side < 7; ++side) {
      for (const double length : {0.5 * distance, 1.5 * distance, 4 * distance}) {
        Line line{axis, anomaly, length};
        if (side < 6) line.centre[side / 2] += side % 2 == 0 ? distance : -distance;
        if (side / 2 != axis) best = std::ranges::min(best, scorer.scored(line), {}, &Line::cost);
      }
    }
  }
  return best;
}

/// A plane of probes that lack a component cannot tell a source from its mirror image. Then this
/// takes the one nearer to the origin, where a ship's own axes put it, and returns true.
bool settle_side(const LineScorer& scorer, const Measurement& measured, Line& line) {
  constexpr double decisive = 10;
  const Box probes = bounding_box(measured.points);
  const std::size_t normal = probes.axes_by_size()[0];
  const double height = line.centre[normal] - probes.centre()[normal];
  if (std::abs(height) <= probes.size(normal)) return false;
  Line image = line;
  image.centre[normal] -= 2 * height;
  if (scorer.scored(image).cost > line.cost + decisive) return false;
  if (std::abs(probes.centre()[normal]) < std::abs(height) / 4) {
    throw InputError(
        "{}: these values fit sources on either side of the probes. Give their place with "
        "--hull-box.",
        measured.source);
  }
  if (std::abs(image.centre[normal]) < std::abs(line.centre[normal])) line.centre = image.centre;
  return true;
}

}  // namespace

SourceEstimate locate_sources(const Measurement& measured) {
  if (const Box probes = bounding_box(measured.points);
      probes.size(probes.axes_by_size()[1]) < 0.005 * probes.diagonal()) {
    throw InputError(
        "{}: one line of probes cannot tell where the sources are. Give their place with "
        "--hull-box.",
        measured.source);
  }
  const LineScorer scorer(measured.subset(shuffled_probes(measured, 0, most_probes)));
  std::multimap<double, std::pair<Line, double>> guesses;
  for (int halvings = 0; halvings < 7; ++halvings) {
    const double distance = std::ldexp(bounding_box(measured.points).diagonal(), -halvings);
    const Line guess = first_guess(scorer, distance);
    guesses.emplace(guess.cost, std::pair(guess, distance));
  }
  Line best;
  for (int i = 0; i < 2; ++i) {
    const auto [guess, distance] = guesses.extract(guesses.begin()).mapped();
    best = std::ranges::min(best, refine(scorer, guess, distance), {}, &Line::cost);
  }
  const bool side_assumed = settle_side(scorer, measured, best);
  Box box = best.box();
  const double gap = standoff(box, measured.points);
  if (!std::isfinite(best.cost) || gap < 1e-3 * best.half_length) {
    throw InputError(
        "{}: no sources away from the probes explain these values. Check the columns, or give "
        "the sources' place with --hull-box.",
        measured.source);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // The box reaches further sideways, where that brings it no nearer to the probes.
    Box wide = best.box();
    wide.low[axis] -= half_beam * gap;
    wide.high[axis] += half_beam * gap;
    double margin = (standoff(wide, measured.points) > 0.9 * gap ? half_beam : half_width) * gap;
    if (axis == best.axis)
      margin = std::max(overhang * gap, 1.01 * half_beam * gap - best.half_length);
    box.low[axis] -= margin;
    box.high[axis] += margin;
  }
  return {box, side_assumed};
}

}  // namespace fluxloop::signature
