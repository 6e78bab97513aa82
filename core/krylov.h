#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "core/relaxation.h"

namespace fluxloop {

/// The system S a' + K a = g u(t), with K positive definite and S semidefinite, both symmetric.
/// Its vectors need only hold the unknowns on which S and g act.
struct DiffusionSystem {
  struct Response {
    std::vector<double> state;    ///< The inverse of K applied to the load.
    std::vector<double> inertia;  ///< S applied to the state.
    std::vector<double> fields;   ///< Whatever the caller wants back that is linear in the load.
  };

  std::vector<double> load;  ///< g
  std::function<Response(std::span<const double> load)> respond;
  /// Judges the error against the eddy currents' own field, which may be weak beside the source's.
  bool by_eddies = false;
  /// Sums over the ranks, if each has a piece of the vectors. Where pieces overlap, loads add up
  /// and states agree.
  std::function<void(std::span<double>)> sum = [](std::span<double>) {};
};

/// What the input u makes of tau z' + z = u in each frame, for some time constants.
using Forcing = std::function<Relaxation(std::span<const double> time_constants)>;

/// A solution in the first `size` vectors of a basis.
struct Trajectory {
  std::size_t size = 0;
  std::vector<double> states;        ///< The coordinates of a, as [time][vector].
  std::vector<double> rates;         ///< The coordinates of a'.
  std::vector<double> energy;        ///< a K a / 2 at each time.
  std::vector<double> eddy_energy;   ///< Likewise of a less its direct part.
  std::vector<double> dissipation;   ///< a' S a'
  std::vector<double> linkage;       ///< g a
  std::vector<double> linkage_rate;  ///< g a'
};

/// Solves a diffusion system in the Krylov space of the inverse of K times S. The basis comes from
/// Lanczos's method and grows on demand; each of its modes is integrated exactly in time.
class KrylovProjection {
 public:
  explicit KrylovProjection(DiffusionSystem system);

  /// The solution, with S multiplied by `time_scale`. The basis is enlarged until that
  /// changes the state, in the energy norm, by less than `tolerance` times its peak. The result
  /// does not depend on earlier calls. Throws RunError if it does not settle. `grow` must bring
  /// about `grow_to` on every rank that has a piece.
  [[nodiscard]] Trajectory solve(const Forcing& forcing, double time_scale, double tolerance,
                                 const std::function<void(std::size_t size)>& grow = {});
  /// Returns the size, which is less if the system has no more vectors.
  std::size_t grow_to(std::size_t size);

  /// The same in `size` vectors, or in as many as the system has.
  [[nodiscard]] Trajectory solve_with(std::size_t size, const Forcing& forcing, double time_scale);
  /// Enlarges the basis until the response at this angular frequency leaves a residual below
  /// `tolerance` times the load, and returns the size that does it.
  [[nodiscard]] std::size_t size_for(double angular_frequency, double tolerance);
  /// The coordinates of the response to exp(j omega t), in `size` of the vectors that there are.
  [[nodiscard]] std::vector<std::complex<double>> response(std::size_t size,
                                                           double angular_frequency) const;

  [[nodiscard]] std::span<const double> state(std::size_t vector) const { return states_[vector]; }
  /// K times the state.
  [[nodiscard]] std::span<const double> load(std::size_t vector) const { return loads_[vector]; }
  /// The fields of a basis vector. They stay in place while this object lives.
  [[nodiscard]] std::span<const double> fields(std::size_t vector) const { return fields_[vector]; }

 private:
  [[nodiscard]] double inner(std::span<const double> state, std::span<const double> load) const;
  [[nodiscard]] Trajectory integrate(std::size_t size, const Forcing& forcing,
                                     double time_scale) const;
  [[nodiscard]] bool settled(const Trajectory& coarse, const Trajectory& fine, double time_scale,
                             double tolerance) const;

  DiffusionSystem system_;
  std::vector<double> next_load_;
  bool exhausted_ = false;
  std::vector<std::vector<double>> states_;  ///< Orthonormal under K.
  std::vector<std::vector<double>> loads_;   ///< K times each state.
  std::vector<std::vector<double>> fields_;
  std::vector<double> diagonal_;  ///< Of the projected S, which is tridiagonal.
  std::vector<double> norms_;     ///< The norm of g, followed by that matrix's subdiagonal.
};

}  // namespace fluxloop
