// An equivalent source: a grid of dipoles in the sources' box, with a Gaussian prior on their
// moments. The prior is a sum of rough and smooth parts, on the axis and across the box, and the
// data choose how much of each. Three more unknowns, after the moments, are the sensors' common
// offset.

#include <algorithm>
#include <cmath>

#include "core/registry.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipoles.h"
#include "surrogate/signature/evidence.h"
#include "surrogate/signature/model.h"
#include "surrogate/signature/posterior.h"

namespace fluxloop::signature {
namespace {

/// The most probes from which the prior and the noise are learned. Any number are then fitted.
constexpr std::size_t most_probes_for_evidence = 200;

class BayesianFit final : public DipoleFit {
 public:
  BayesianFit(std::vector<Point> positions, Posterior posterior)
      : DipoleFit(std::move(positions), {posterior.mean.begin(), posterior.mean.end() - 3}),
        posterior_(std::move(posterior)) {}

  explicit BayesianFit(const hdf5::Object& group)
      : DipoleFit(group), posterior_{{Matrix(group, "prior")}, Matrix(group, "gain")} {
    const Matrix& prior = posterior_.prior.moments;
    if (prior.rows != dipoles().size() || prior.columns != prior.rows ||
        posterior_.gain.columns != 3 * prior.rows + 3)
      group.fail();
  }

  [[nodiscard]] std::vector<double> deviations(std::span<const Point> points) const override {
    std::vector<double> result;
    in_runs(points, [&](std::size_t /*first*/, std::span<const Point> some) {
      for (const double variance :
           posterior_.variances(with_offset(dipole_fields(dipoles(), some))))
        result.push_back(std::sqrt(variance));
    });
    return result;
  }

  void save(const hdf5::Object& group) const override {
    DipoleFit::save(group);
    posterior_.prior.moments.save(group, "prior");
    posterior_.gain.save(group, "gain");
  }

 private:
  Posterior posterior_;
};

/// Appends the places of the values that have an `extra` variance, counted from `first`.
void note_outliers(const Observations& seen, std::span<const double> extra, std::size_t first,
                   std::vector<std::size_t>& places) {
  for (std::size_t i = 0; i < extra.size(); ++i) {
    if (extra[i] > 0) places.push_back(first + seen.places[i]);
  }
}

/// Conditions on more probes than the evidence was found from, in time and memory that grow only
/// linearly with them. `first` is the posterior from those few, and tells the noise of the others.
class LargeFit {
 public:
  LargeFit(std::span<const Point> dipoles, const Measurement& measured)
      : dipoles_(dipoles), measured_(&measured) {}

  [[nodiscard]] Posterior condition_on_all(const Posterior& first, const NoiseModel& model) {
    // The values go into one more column, so that the root of the Gram matrix holds them too.
    const std::size_t unknowns = first.mean.size();
    Matrix gram(unknowns + 1, unknowns + 1);
    const std::vector<double> sizes = column_sizes(first);
    each_run([&](const Observations& seen, std::size_t start) {
      const Matrix rows = with_offset(seen.fields, seen.places);
      const auto parts = model.parts(seen, {times(rows, first.mean), first.variances(rows)});
      note_outliers(seen, parts[3], 3 * start, outliers);
      const Equations equations = whitened(seen, noises_.emplace_back(model.total(parts)));
      Matrix joined(rows.rows, unknowns + 1);
      for (std::size_t i = 0; i < rows.rows; ++i) {
        for (std::size_t j = 0; j < unknowns; ++j) joined(i, j) = equations.rows(i, j) * sizes[j];
        joined(i, unknowns) = equations.values[i];
      }
      add_gram(gram, joined, true);
    });
    const Matrix root = low_rank_root(std::move(gram), 1e-15);
    Equations all{Matrix(root.rows, unknowns)};
    for (std::size_t i = 0; i < root.rows; ++i) {
      for (std::size_t j = 0; j < unknowns; ++j) all.rows(i, j) = root(i, j) / sizes[j];
      all.values.push_back(root(i, unknowns));
    }
    return condition(first.prior, std::move(all));
  }

  /// After `condition_on_all`: each value as all the others predict it.
  [[nodiscard]] std::vector<double> leave_one_out(const Posterior& posterior) const {
    std::vector<double> flux(measured_->flux.size());
    auto noise = noises_.begin();
    each_run([&](const Observations& seen, std::size_t start) {
      const Matrix rows = with_offset(seen.fields, seen.places);
      const std::vector<double> fitted = times(rows, posterior.mean);
      const std::vector<double> variances = posterior.variances(rows);
      for (std::size_t i = 0; i < fitted.size(); ++i) {
        const double freedom = std::max(1 - variances[i] / (*noise)[i], 1e-3);
        flux[3 * start + seen.places[i]] = seen.values[i] - (seen.values[i] - fitted[i]) / freedom;
      }
      ++noise;
    });
    return flux;
  }

  std::vector<std::size_t> outliers;  ///< Their places in the measurement.

 private:
  /// Sizes for the unknowns that give each column about the weight of the values.
  static std::vector<double> column_sizes(const Posterior& first) {
    double largest = 0;
    for (std::size_t i = 0; i < first.prior.moments.rows; ++i)
      largest = std::max(largest, first.prior.moments(i, i));
    std::vector<double> sizes(first.mean.size() - 3, 10 * std::sqrt(largest));
    sizes.resize(first.mean.size(), 10 * std::sqrt(first.prior.offset));
    return sizes;
  }

  template <typename Visit>
  void each_run(Visit&& visit) const {
    in_runs(measured_->points, [&](std::size_t start, std::span<const Point> some) {
      const auto flux = std::span(measured_->flux).subspan(3 * start, 3 * some.size());
      visit(Observations(dipoles_, {"", {some.begin(), some.end()}, {flux.begin(), flux.end()}}),
            start);
    });
  }

  std::span<const Point> dipoles_;
  const Measurement* measured_;
  std::vector<std::vector<double>> noises_;
};

FitOutcome fit(const FitRequest& request) {
  const Measurement& measured = request.measured;
  const double length = request.sources.size(request.sources.axes_by_size()[2]);
  const auto along =
      static_cast<std::size_t>(std::clamp(std::ceil(1.6 * length / request.standoff()), 5.0, 48.0));
  std::vector<Point> dipoles = dipole_grid(request.sources, along, across);
  const std::vector<Prior> priors = make_priors(along);

  std::vector<std::size_t> probes =
      shuffled_probes(measured, request.seed, most_probes_for_evidence);
  std::ranges::sort(probes);
  const Observations seen(dipoles, measured.subset(probes));
  const Hyperparameters best = maximise_evidence(seen, covariances_of(seen, priors));
  const auto parts = best.noise.parts(seen, best.others);
  Posterior posterior =
      condition(combine(priors, best.scales), whitened(seen, best.noise.total(parts)));

  FitOutcome outcome{.cross_validation = "leaving out one value at a time"};
  std::vector<std::size_t> outliers;
  if (probes.size() == measured.points.size()) {
    note_outliers(seen, parts[3], 0, outliers);
    outcome.cross_validated.resize(measured.flux.size());
    for (std::size_t i = 0; i < seen.places.size(); ++i)
      outcome.cross_validated[seen.places[i]] = best.others.values[i];
  } else {
    LargeFit large(dipoles, measured);
    posterior = large.condition_on_all(posterior, best.noise);
    outcome.cross_validated = large.leave_one_out(posterior);
    outliers = large.outliers;
  }
  const auto offset = std::span(posterior.mean).last(3);
  outcome.explained = measured;
  for (std::size_t i = 0; i < measured.flux.size(); ++i) {
    outcome.explained.flux[i] -= offset[i % 3];
    outcome.cross_validated[i] -= offset[i % 3];
  }
  for (const std::size_t place : outliers) outcome.explained.flux[place] = NAN;
  outcome.findings = {{"noise_floor_nT", 1e9 * std::sqrt(best.noise.variances[0])},
                      {"noise_share_of_value", std::sqrt(best.noise.variances[1])},
                      {"noise_share_of_magnitude", std::sqrt(best.noise.variances[2])},
                      {"offset_x_nT", 1e9 * offset[0]},
                      {"offset_y_nT", 1e9 * offset[1]},
                      {"offset_z_nT", 1e9 * offset[2]},
                      {"outliers", outliers.size()}};
  outcome.fit = std::make_unique<BayesianFit>(std::move(dipoles), std::move(posterior));
  return outcome;
}

const Registration fitter("bayesian", SignatureFitter{fit});
const Registration loader("bayesian", loader_of<BayesianFit>());

}  // namespace
}  // namespace fluxloop::signature
