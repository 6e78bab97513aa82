#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/space.h"
#include "core/table.h"

namespace fluxloop {

/// The table signature.csv, from B - B0 and, if there are any, its standard deviations: both in T,
/// as [point][component].
[[nodiscard]] Table signature_table(std::span<const Point> points, std::span<const double> flux,
                                    std::span<const double> deviations = {});

/// A static field at some probes.
struct Measurement {
  std::string source;  ///< For messages.
  std::vector<Point> points;
  std::vector<double> flux;  ///< In T, as [point][component]; NaN where a component is missing.

  [[nodiscard]] Measurement subset(std::span<const std::size_t> probes) const;
  /// The values of one component that are not missing.
  [[nodiscard]] std::vector<double> component(std::size_t axis) const;
  /// Of each component, the median and the median distance from it; zero if it is never given.
  [[nodiscard]] std::pair<Vector3, Vector3> median_and_scatter() const;
  /// How many components are not missing.
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] double root_mean_square() const;
  /// The relative L2 error of a field at the same probes, over the components that are not missing.
  [[nodiscard]] double error_of(std::span<const double> other) const;
};

/// The distance from a box to the nearest of the points.
[[nodiscard]] double standoff(const Box& box, std::span<const Point> points);

/// Reads a table with columns such as x_m,y_m,z_m,Bx_nT,By_nT,Bz_nT. An empty cell is a missing
/// component, and so is a whole column that is absent. Throws InputError.
[[nodiscard]] Measurement read_measurement(const std::string& source, std::string_view text);

}  // namespace fluxloop
