#include "core/result_error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/problem.h"

namespace fluxloop {
namespace {

/// A probe is at a null if its field is below this share of that around it.
constexpr double null_share = 0.1;
/// The field around a probe is taken this many of the field's lengths away.
constexpr double reach = 0.5;
/// Looking around a probe costs six more, which an error below this is not worth.
constexpr double least_error_of_a_null = 0.01;

/// Of two fields, each with a uniform one added.
double inner_with(const Vector3& uniform, std::span<const double> first,
                  std::span<const double> second) {
  Vector3 sums{};
  for (std::size_t at = 0; at < first.size(); at += 3) {
    for (std::size_t i = 0; i < 3; ++i)
      sums[i] += (first[at + i] + uniform[i]) * (second[at + i] + uniform[i]);
  }
  return sums[0] + sums[1] + sums[2];
}

/// The smaller of the norms of B and of B - B0.
double own_size(const Vector3& applied, std::span<const double> flux) {
  const double square = inner_with({}, flux, flux);
  return std::sqrt(applied == Vector3{} ? square
                                        : std::min(square, inner_with(applied, flux, flux)));
}

double share(double squared_error, double size) {
  if (squared_error == 0 && std::isfinite(size)) return 0;
  const double ratio = std::sqrt(squared_error) / size;
  return std::isfinite(size) && !std::isnan(ratio) ? ratio : INFINITY;
}

}  // namespace

ResultScale::ResultScale(const Problem& problem, Field field)
    : geometry_(&problem.geometry()), length_(problem.finest_scale()), field_(std::move(field)) {
  if (const auto* immersed = dynamic_cast<const AppliedFieldProblem*>(&problem))
    applied_ = immersed->applied_field();
}

ResultScale::ResultScale(const Problem& problem, const Solution& solution)
    : ResultScale(problem, [&solution](std::span<const Site> sites) {
        return solution.flux_density(sites);
      }) {}

ResultScale::ResultScale(double length, Field field) : length_(length), field_(std::move(field)) {}

// At a null the field turns round between the two sides. That tells it from a field that is weak
// because it has decayed or is shielded, which counts against its own size.
double ResultScale::around_null(const Site& site, std::span<const double> flux,
                                const Vector3& uniform) const {
  double length = length_;
  if (geometry_ != nullptr) {
    const Box box = geometry_->surroundings();
    length = std::min(length, box.size(box.axes_by_size()[3 - geometry_->dimension()]) / 10);
  }
  const auto is_alike = [&](const Site& side) {
    return geometry_ == nullptr ||
           (!why_unusable(*geometry_, side.point) &&
            geometry_->region_at(side.point) == geometry_->region_at(site.point));
  };
  std::vector<Site> sides;
  for (std::size_t axis = 0; axis < (geometry_ != nullptr ? geometry_->dimension() : 3); ++axis) {
    std::array pair{site, site};
    pair[0].point[axis] -= reach * length;
    pair[1].point[axis] += reach * length;
    if (std::ranges::all_of(pair, is_alike)) sides.insert(sides.end(), pair.begin(), pair.end());
  }
  const std::vector<double> fields = sides.empty() ? std::vector<double>() : field_(sides);

  double around = 0;
  for (std::span rest = fields; !rest.empty(); rest = rest.subspan(2 * flux.size())) {
    const auto low = rest.first(flux.size());
    const auto high = rest.subspan(flux.size(), flux.size());
    if (inner_with(uniform, low, high) < 0)
      around = std::max(around,
                        std::min(inner_with(uniform, low, low), inner_with(uniform, high, high)));
  }
  return inner_with(uniform, flux, flux) < null_share * null_share * around ? std::sqrt(around) : 0;
}

double ResultScale::size_at(const Site& site, std::span<const double> flux) const {
  const auto size_with = [&](const Vector3& uniform) {
    return std::max(std::sqrt(inner_with(uniform, flux, flux)), around_null(site, flux, uniform));
  };
  const double size = size_with({});
  return applied_ == Vector3{} || size * size <= inner_with(applied_, flux, flux)
             ? size
             : std::min(size, size_with(applied_));
}

double ResultScale::worst_error(std::span<const Site> sites, std::span<const double> flux,
                                std::span<const double> squared_errors) const {
  if (sites.size() > most_single_probes)
    return share(std::reduce(squared_errors.begin(), squared_errors.end()),
                 own_size(applied_, flux));
  double worst = 0;
  for (std::size_t i = 0; i < sites.size(); flux = flux.subspan(3 * sites[i++].frames)) {
    const auto own = flux.first(3 * sites[i].frames);
    double error = share(squared_errors[i], own_size(applied_, own));
    if (error > std::max(worst, least_error_of_a_null))
      error = share(squared_errors[i], size_at(sites[i], own));
    worst = std::max(worst, error);
  }
  return worst;
}

double ResultScale::worst_difference(std::span<const Site> sites, std::span<const double> flux,
                                     std::span<const double> other) const {
  return worst_error(sites, flux, squared_differences(sites, flux, other));
}

std::vector<double> squared_differences(std::span<const Site> sites, std::span<const double> first,
                                        std::span<const double> second) {
  std::vector<double> squares(sites.size());
  for (std::size_t i = 0, at = 0; i < sites.size(); ++i) {
    for (const std::size_t end = at + 3 * sites[i].frames; at < end; ++at)
      squares[i] += (first[at] - second[at]) * (first[at] - second[at]);
  }
  return squares;
}

}  // namespace fluxloop
