#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/field_model.h"

// The one meaning of an error of B, for the solver and every surrogate. Each probe is a result, and
// is judged against its own size over the run, in the L2 norm.

namespace fluxloop {

class Geometry;
class Problem;

/// More points than this are a cloud, which counts as one result.
inline constexpr std::size_t most_single_probes = 100;

/// A problem whose solutions give B - B0. Its results are judged both as that and as B.
class AppliedFieldProblem {
 public:
  virtual ~AppliedFieldProblem() = default;

  /// B0, in T.
  [[nodiscard]] virtual Vector3 applied_field() const = 0;
};

/// Judges errors of a field against the sizes of its results.
class ResultScale {
 public:
  /// B in T, as [site][frame][component]. It may be NaN where there is none.
  using Field = std::function<std::vector<double>(std::span<const Site>)>;

  /// The problem must outlive this.
  ResultScale(const Problem& problem, Field field);
  /// So must the solution.
  ResultScale(const Problem& problem, const Solution& solution);
  /// For a field in free space that changes over this length, in m.
  ResultScale(double length, Field field);

  /// The largest relative error of any result; infinite if a value is not finite. `flux` is the
  /// field at the sites, and each site has a squared error in T^2, summed over its frames.
  [[nodiscard]] double worst_error(std::span<const Site> sites, std::span<const double> flux,
                                   std::span<const double> squared_errors) const;
  /// Likewise for the difference of `other` from `flux`.
  [[nodiscard]] double worst_difference(std::span<const Site> sites, std::span<const double> flux,
                                        std::span<const double> other) const;
  /// If a probe whose own field is `flux` lies at a null of it, the norm of the field around it;
  /// otherwise zero.
  [[nodiscard]] double around_null(const Site& site, std::span<const double> flux) const {
    return around_null(site, flux, {});
  }

 private:
  /// Of the field with a uniform one added.
  [[nodiscard]] double around_null(const Site& site, std::span<const double> flux,
                                   const Vector3& uniform) const;
  /// The norm that a probe's error counts against.
  [[nodiscard]] double size_at(const Site& site, std::span<const double> flux) const;

  const Geometry* geometry_ = nullptr;
  Vector3 applied_{};
  double length_;
  Field field_;
};

/// The squared norm of the difference at each site, over its frames.
[[nodiscard]] std::vector<double> squared_differences(std::span<const Site> sites,
                                                      std::span<const double> first,
                                                      std::span<const double> second);

}  // namespace fluxloop
