// An equivalent source: a grid of dipoles in the sources' box, with a Gaussian prior on their
// moments. The prior is a sum of rough and smooth parts, on the axis and across the box, and the
// data choose how much of each. Three more unknowns, after the moments, are the sensors' common
// offset.

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/registry.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipoles.h"
#include "surrogate/signature/evidence.h"
#include "surrogate/signature/model.h"

namespace fluxloop::signature {
namespace {

constexpr std::size_t across = 5;
constexpr std::size_t per_section = across * across;
/// The most probes from which the prior and the noise are learned. Any number are then fitted.
constexpr std::size_t most_probes_for_evidence = 200;

/// A prior whose covariance is the Kronecker product of one along the box and one across it.
struct Prior {
  Matrix along;  ///< The covariance is the transpose of this root times itself.
  Matrix section;
};

/// For `side` points a side in one or two dimensions, within `reach` of the middle, that vary
/// together over `length`. Both are in spacings.
Matrix smooth_root(std::size_t side, std::size_t dimensions, double length, double reach) {
  const std::size_t count = dimensions == 1 ? side : side * side;
  const auto place = [&](std::size_t i) {
    const auto [row, column] = std::div(static_cast<long>(i), static_cast<long>(side));
    const double middle = static_cast<double>(side - 1) / 2;
    return Point{static_cast<double>(column) - middle,
                 dimensions == 1 ? 0 : static_cast<double>(row) - middle, 0};
  };
  Matrix covariance(count, count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const bool within = norm(place(i)) <= reach && norm(place(j)) <= reach;
      covariance(i, j) =
          within ? std::exp(-0.5 * std::pow(norm(place(i) - place(j)) / length, 2)) : 0;
    }
  }
  return low_rank_root(std::move(covariance), 1e-8);
}

std::vector<Prior> make_priors(std::size_t along) {
  constexpr double rough = 0.1;
  constexpr double anywhere = 1e9;
  const auto length = static_cast<double>(along);
  std::vector<Prior> priors;

  for (const double smoothness : {rough, length / 8, length / 2.5}) {
    const Matrix root = smooth_root(along, 1, smoothness, anywhere);
    for (const auto& [width, reach] :
         {std::pair{rough, 0.0}, {rough, 1.5}, {rough, anywhere}, {2.0, anywhere}}) {
      priors.push_back({root, smooth_root(across, 2, width, reach)});
    }
  }
  return priors;
}

/// The covariance of the observations under each prior, and last under the offset.
std::vector<Matrix> covariances_of(const Observations& seen, std::span<const Prior> priors) {
  const std::size_t count = seen.values.size();
  std::vector<Matrix> result;
  for (const Prior& prior : priors) {
    const std::size_t along = prior.along.columns;
    const std::size_t width = prior.section.rows;
    const Matrix narrowed =
        product(MatrixView{seen.fields.values.data(), 3 * count * along, per_section},
                prior.section.view().t());
    Matrix features(count, 3 * prior.along.rows * width);
    for (std::size_t i = 0; i < 3 * count; ++i) {
      multiply(prior.along.view(), MatrixView{&narrowed.values[i * along * width], along, width},
               MatrixView{&features.values[i * prior.along.rows * width], prior.along.rows, width});
    }
    add_gram(result.emplace_back(count, count), features);
  }
  Matrix& offset = result.emplace_back(count, count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      offset(i, j) = seen.places[i] % 3 == seen.places[j] % 3 ? 1 : 0;
  }
  return result;
}

/// The prior of the unknowns. Each of a moment's components has the same one.
struct Covariance {
  Matrix moments;
  double offset = 0;

  /// The rows, which run over the unknowns, times the covariance.
  [[nodiscard]] Matrix applied_to(const Matrix& rows) const {
    Matrix result(rows.rows, rows.columns);
    const std::size_t count = moments.rows;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      multiply(MatrixView{&rows.values[axis * count], rows.rows, count, rows.columns},
               moments.view(),
               MatrixView{&result.values[axis * count], rows.rows, count, rows.columns});
      for (std::size_t i = 0; i < rows.rows; ++i)
        result(i, 3 * count + axis) = offset * rows(i, 3 * count + axis);
    }
    return result;
  }
};

Covariance combine(std::span<const Prior> priors, std::span<const double> scales) {
  const std::size_t count = priors.front().along.columns * per_section;
  Covariance sum{Matrix(count, count), scales.back()};
  for (std::size_t k = 0; k < priors.size(); ++k) {
    const Matrix along = product(priors[k].along.view().t(), priors[k].along.view());
    const Matrix section = product(priors[k].section.view().t(), priors[k].section.view());
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < count; ++j) {
        sum.moments(i, j) += scales[k] * along(i / per_section, j / per_section) *
                             section(i % per_section, j % per_section);
      }
    }
  }
  return sum;
}

/// Rows over all the unknowns. Those of `places` feel the offset, and others do not.
Matrix with_offset(const Matrix& fields, std::span<const std::size_t> places = {}) {
  Matrix rows(fields.rows, fields.columns + 3);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    std::ranges::copy(fields.row(i), rows.row(i).begin());
    if (!places.empty()) rows(i, fields.columns + places[i] % 3) = 1;
  }
  return rows;
}

/// Values that are `rows` times the unknowns, plus noise of unit variance.
struct Equations {
  Matrix rows;
  std::vector<double> values;
};

Equations whitened(const Observations& seen, std::span<const double> noise) {
  Equations equations{with_offset(seen.fields, seen.places), seen.values};
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double weight = 1 / std::sqrt(noise[i]);
    for (double& entry : equations.rows.row(i)) entry *= weight;
    equations.values[i] *= weight;
  }
  return equations;
}

/// The unknowns given some equations. Their covariance is the prior's less gain' gain.
struct Posterior {
  Covariance prior;
  Matrix gain;
  std::vector<double> mean;

  [[nodiscard]] std::vector<double> variances(const Matrix& rows) const {
    const Matrix before = prior.applied_to(rows);
    const Matrix learned = product(rows.view(), gain.view().t());
    std::vector<double> result;
    for (std::size_t i = 0; i < rows.rows; ++i) {
      const double whole = inner(rows.row(i), before.row(i));
      // The difference is known no better than to its rounding.
      result.push_back(std::max(whole - inner(learned.row(i), learned.row(i)), 1e-14 * whole));
    }
    return result;
  }
};

Posterior condition(const Covariance& prior, Equations equations) {
  Matrix gain = prior.applied_to(equations.rows);
  Matrix covariance = product(equations.rows.view(), gain.view().t());
  for (std::size_t i = 0; i < covariance.rows; ++i)
    covariance(i, i) += 1 + 1e-13 * covariance(i, i);
  if (!factorise(covariance))
    throw RunError("the fit's covariance is singular. Check the probes' positions.");
  solve_triangular(covariance, gain.view());
  solve_triangular(covariance, {equations.values.data(), equations.values.size(), 1});
  std::vector<double> mean = times(gain, equations.values, true);
  return {prior, std::move(gain), std::move(mean)};
}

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
    each_run([&](const Observations& seen, std::size_t /*start*/) {
      const Matrix rows = with_offset(seen.fields, seen.places);
      const auto parts = model.parts(seen, {times(rows, first.mean), first.variances(rows)});
      outliers += std::ranges::count_if(parts[3], [](double extra) { return extra > 0; });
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

  long outliers = 0;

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
      static_cast<std::size_t>(std::clamp(std::ceil(2 * length / request.standoff()), 5.0, 48.0));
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
  long outliers = std::ranges::count_if(parts[3], [](double extra) { return extra > 0; });
  if (probes.size() == measured.points.size()) {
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
  outcome.findings = {{"noise_floor_nT", 1e9 * std::sqrt(best.noise.variances[0])},
                      {"noise_share_of_value", std::sqrt(best.noise.variances[1])},
                      {"noise_share_of_magnitude", std::sqrt(best.noise.variances[2])},
                      {"offset_x_nT", 1e9 * offset[0]},
                      {"offset_y_nT", 1e9 * offset[1]},
                      {"offset_z_nT", 1e9 * offset[2]},
                      {"outliers", outliers}};
  outcome.fit = std::make_unique<BayesianFit>(std::move(dipoles), std::move(posterior));
  return outcome;
}

const Registration fitter("bayesian", SignatureFitter{fit});
const Registration loader("bayesian", loader_of<BayesianFit>());

}  // namespace
}  // namespace fluxloop::signature
