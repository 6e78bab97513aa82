#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/space.h"
#include "core/stepper.h"

namespace fluxloop {

struct Case;

/// A point, looked at in a run of frames. A frame is one of a case's output times.
struct Site {
  Point point{};
  std::size_t first_frame = 0;
  std::size_t frames = 1;
};

/// Each of the points in the same run of frames.
[[nodiscard]] std::vector<Site> sites_at(std::span<const Point> points, std::size_t first_frame,
                                         std::size_t frames);

[[nodiscard]] std::vector<Point> points_of(std::span<const Site> sites);

/// The frames of all the sites together.
[[nodiscard]] std::size_t count_frames(std::span<const Site> sites);

/// The points of a rectilinear grid, with z running fastest and x slowest.
[[nodiscard]] std::vector<Point> grid_points(const std::array<std::vector<double>, 3>& axes);

/// The L2 norm of the difference, over that of the reference; zero if both are zero.
[[nodiscard]] double relative_error(std::span<const double> values,
                                    std::span<const double> reference);

/// A field that a physics computes.
struct Quantity {
  std::string symbol;
  std::string unit;  ///< As it stands in a name: "Wb_per_m".
  std::size_t components = 3;

  [[nodiscard]] std::string name() const { return symbol + '_' + unit; }
};

/// The values of one quantity out of rows that hold those of all `quantities` side by side.
[[nodiscard]] std::vector<double> pick_quantity(std::span<const double> rows,
                                                std::span<const Quantity> quantities,
                                                std::size_t index);

/// A model's answer to one case.
class Solution {
 public:
  virtual ~Solution() = default;

  /// B in T, as [site][frame][component]. The points must lie where the model is valid.
  [[nodiscard]] virtual std::vector<double> flux_density(std::span<const Site> sites) const = 0;

  /// The same in the caller's memory, which a quick model writes directly.
  virtual void write_flux_density(std::span<const Site> sites, std::span<double> out) const {
    std::ranges::copy(flux_density(sites), out.begin());
  }
  /// The problem's further quantities, in the same order with all their components side by side.
  /// Empty if the model gives B alone.
  [[nodiscard]] virtual std::vector<double> further_fields(std::span<const Site> /*sites*/) const {
    return {};
  }

  /// The columns of the problem's totals, a row for each frame. Empty if the model has none.
  [[nodiscard]] virtual std::vector<std::vector<double>> totals() const { return {}; }

  /// In a cross-section, the applied electric field's integral over time at each frame, in Wb/m.
  /// It has the sign that it takes on the positive side of the mirrors.
  [[nodiscard]] virtual std::vector<double> impulse() const { return {}; }
  /// The relative L2 error to expect of `flux`, its own B at these sites, if the model can tell.
  [[nodiscard]] virtual std::optional<double> error_estimate(
      std::span<const Site> /*sites*/, std::span<const double> /*flux*/) const {
    return std::nullopt;
  }
};

/// Anything that gives fields for a case: the solver, or a surrogate of it.
class FieldModel {
 public:
  virtual ~FieldModel() = default;

  /// The result depends on the case alone, though work may be kept for the next one.
  /// It stays valid for as long as this model lives.
  [[nodiscard]] virtual std::unique_ptr<Solution> solve(const Case& job) = 0;
  /// The case's device at rest, with its probes and conductivities; null if the model cannot step.
  /// It stays valid for as long as this model lives.
  [[nodiscard]] virtual std::unique_ptr<Stepper> start(const Case& /*job*/) { return nullptr; }
  /// The same equations with elements of one degree less, if the case asks for that check. How far
  /// its answer differs bounds the error of the mesh.
  [[nodiscard]] virtual std::unique_ptr<FieldModel> coarser(const Case& /*job*/) const {
    return nullptr;
  }
};

}  // namespace fluxloop
