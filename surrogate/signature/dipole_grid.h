#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/signature.h"
#include "surrogate/signature/matrix.h"

namespace fluxloop::signature {

/// Dipoles in rows along a box's longest axis, as [along][across][across]. Each of the `along`
/// stands in the middle of an equal share of the length; `across` go from face to face, and a
/// single one stands on the axis.
[[nodiscard]] std::vector<Point> dipole_grid(const Box& box, std::size_t along, std::size_t across);

/// B at each point for a unit of each dipole's moment, as [point][component] by
/// [the moment's component][dipole]. The unit is 4 pi / mu0 times A m2.
[[nodiscard]] Matrix dipole_fields(std::span<const Point> dipoles, std::span<const Point> points);

/// The components that a measurement has, and the rows of `dipole_fields` for them.
struct Observations {
  Observations(std::span<const Point> dipoles, const Measurement& measured);

  std::vector<std::size_t> places;  ///< In the measurement's `flux`.
  std::vector<double> values;
  Matrix fields;
};

/// Calls `visit(first, some)` for runs of the points that are short enough to hold their fields.
template <typename Visit>
void in_runs(std::span<const Point> points, Visit&& visit) {
  constexpr std::size_t run = 256;
  for (std::size_t first = 0; first < points.size(); first += run) {
    visit(first, points.subspan(first, std::min(run, points.size() - first)));
  }
}

void write_points(const hdf5::Object& group, const std::string& path,
                  std::span<const Point> points);
[[nodiscard]] std::vector<Point> read_points(const hdf5::Object& group, const std::string& path);

}  // namespace fluxloop::signature
