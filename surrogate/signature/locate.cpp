#include "surrogate/signature/locate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipole_grid.h"

namespace fluxloop::signature {
namespace {

double env(const char* n, double d) {
  return std::getenv(n) ? std::atof(std::getenv(n)) : d;
}
constexpr std::size_t most_probes = 200;
constexpr std::size_t line_dipoles = 16;
// In distances from the line to the nearest probe:
const double half_width = env("HW", 0.45);
const double overhang = env("OH", 0.25);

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
    const Observations seen(dipole_grid(line.box(), line_dipoles, 1), measured_);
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
    line.cost = std::numeric_limits<double>::infinity();
    for (const double ridge : {1e-1, 1e-2, 1e-3, 1e-4, 1e-6})
      line.cost = std::min(line.cost, cost(gram, ridge, weighted.rows));
    return line;
  }

 private:
  /// Minus the log of the evidence, with the noise at its best. The last pivot is the misfit.
  static double cost(Matrix gram, double ridge, std::size_t values) {
    const std::size_t last = gram.rows - 1;
    for (std::size_t i = 0; i < last; ++i) gram(i, i) += ridge;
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
    for (std::size_t move = 0; move < 10; ++move) {
      const double step = std::ldexp(move % 2 == 0 ? 0.3 : -0.3, -halvings) * size;
      Line line = best;
      if (move < 6) {
        line.centre[move / 2] += step;
      } else {  // Moves one end.
        line.half_length = std::max(line.half_length + step, 0.01 * size);
        line.centre[line.axis] += move < 8 ? step : -step;
      }
      best = std::ranges::min(best, scorer.scored(line), {}, &Line::cost);
    }
    if (best.cost > before - 0.5) ++halvings;
  }
  return best;
}

/// The best of some lines along an axis, on every side of the anomaly and at several distances.
std::pair<Line, double> first_guess(const LineScorer& scorer, std::size_t axis, double extent) {
  Line best;
  double size = extent;
  for (const double distance : {extent / 40, extent / 12, extent / 4, extent}) {
    for (std::size_t side = 0; side < 7; ++side) {
      if (side / 2 == axis) continue;
      for (const double length : {0.5 * distance, 2.5 * distance}) {
        Line line{axis, scorer.anomaly(), length};
        if (side < 6) line.centre[side / 2] += side % 2 == 0 ? distance : -distance;
        line = scorer.scored(line);
        if (line.cost < best.cost) std::tie(best, size) = std::pair(line, distance);
      }
    }
  }
  return {best, size};
}

}  // namespace

Box locate_sources(const Measurement& measured) {
  const LineScorer scorer(measured.subset(shuffled_probes(measured, 0, most_probes)));
  Line best;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [guess, size] = first_guess(scorer, axis, bounding_box(measured.points).diagonal());
    best = std::ranges::min(best, refine(scorer, guess, size), {}, &Line::cost);
  }
  Box box = best.box();
  const double gap = standoff(box, measured.points);
  if (!std::isfinite(best.cost) || gap < 1e-3 * best.half_length) {
    throw InputError(
        "{}: no sources away from the probes explain these values. Check the columns, or give "
        "the sources' place with --hull-box.",
        measured.source);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double margin = axis == best.axis
                              ? std::max(overhang * gap, 1.01 * half_width * gap - best.half_length)
                              : half_width * gap;
    box.low[axis] -= margin;
    box.high[axis] += margin;
  }
  return box;
}

}  // namespace fluxloop::signature
