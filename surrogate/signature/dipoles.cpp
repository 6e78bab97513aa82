#include "surrogate/signature/dipoles.h"

#include "core/error.h"
#include "core/registry.h"
#include "surrogate/signature/cross_validation.h"
#include "surrogate/signature/dipole_grid.h"
#include "surrogate/signature/model.h"
#include "surrogate/signature/settings.h"

namespace fluxloop::signature {
namespace {

/// From the unit of `dipole_fields` to A m2.
constexpr double moment_unit = 4 * std::numbers::pi / mu0;

std::unique_ptr<SignatureFit> least_squares(const std::vector<Point>& dipoles,
                                            const Measurement& measured) {
  const Observations seen(dipoles, measured);
  Matrix normal(seen.fields.columns, seen.fields.columns);
  add_gram(normal, seen.fields, true);
  // This is far too little to regularise the fit. It only keeps rounding from spoiling the factor.
  const double ridge = 1e-13 * inner(seen.fields.values, seen.fields.values);
  for (std::size_t i = 0; i < normal.rows; ++i) normal(i, i) += ridge;
  if (!factorise(normal))
    throw RunError("{}: the dipoles' equations are singular.", measured.source);
  std::vector<double> moments = times(seen.fields, seen.values, true);
  for (const bool transposed : {false, true})
    solve_triangular(normal, {moments.data(), moments.size(), 1}, transposed);
  return std::make_unique<DipoleFit>(dipoles, std::move(moments));
}

FitOutcome fit(const FitRequest& request) {
  const std::vector<Point> dipoles =
      dipole_grid(request.sources, std::any_cast<DipoleSettings>(request.settings).count, 1);
  if (request.measured.count() < 4 * dipoles.size()) {
    throw InputError(
        "{}: {} values are too few for {} dipoles. Add probes, or use --set dipoles.count={}.",
        request.measured.source, request.measured.count(), dipoles.size(),
        request.measured.count() / 4);
  }
  return fit_and_cross_validate(
      request, [&](const Measurement& part) { return least_squares(dipoles, part); });
}

const Registration fitter("dipoles", SignatureFitter{fit});
const Registration loader("dipoles", loader_of<DipoleFit>());

}  // namespace

DipoleFit::DipoleFit(const hdf5::Object& group)
    : dipoles_(read_points(group, "position_m")),
      moments_(group.read("moment_Am2", 3 * dipoles_.size())) {
  for (double& moment : moments_) moment /= moment_unit;
}

void DipoleFit::save(const hdf5::Object& group) const {
  std::vector<double> moments = moments_;
  for (double& moment : moments) moment *= moment_unit;
  write_points(group, "position_m", dipoles_);
  group.write("moment_Am2", moments, {3, dipoles_.size()});
}

std::vector<double> DipoleFit::predict(std::span<const Point> points) const {
  std::vector<double> flux(3 * points.size());
  in_runs(points, [&](std::size_t first, std::span<const Point> some) {
    std::ranges::copy(times(dipole_fields(dipoles_, some), moments_), &flux[3 * first]);
  });
  return flux;
}

}  // namespace fluxloop::signature
