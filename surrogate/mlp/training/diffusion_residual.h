#pragma once

#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "core/waveform.h"
#include "surrogate/mlp/settings.h"

namespace fluxloop::mlp {

/// The residuals of lap u - mu0 sigma du/dt + mu0 J = 0 at one point, from u and its Laplacian at
/// the output times:
///   residual_m = sum over frames f of (of_laplacian_mf lap u_f - mu0 sigma of_value_mf u_f) +
///   source_m
/// The sum of their squares is the mean square over time, or over the harmonics with the weights
/// |I_n|^2.
class DiffusionResidual {
 public:
  DiffusionResidual(const PhysicsSettings& settings, std::span<const double> times,
                    const Waveform& current);

  [[nodiscard]] std::size_t size() const { return of_laplacian.size(); }
  /// For J = sigma E, from the integral of E over time at each frame.
  [[nodiscard]] std::vector<double> exact_source(double conductivity,
                                                 std::span<const double> impulse) const;
  /// For a J that is the current times `density` of the angular frequency.
  [[nodiscard]] std::vector<double> profile_source(
      const std::function<double(double)>& density) const;

  std::vector<std::vector<double>> of_laplacian;
  std::vector<std::vector<double>> of_value;

 private:
  /// One residual: the real part of `factor` times the transform at this angular frequency.
  void add_transform(std::span<const double> times, double omega, std::complex<double> factor,
                     bool with_ends);
  void add_harmonics(const PhysicsSettings& settings, std::span<const double> times,
                     const Waveform& current);

  std::vector<double> frequencies_;  ///< The angular frequency of each residual.
  std::vector<double> currents_;     ///< The current's weighted part in each.
};

}  // namespace fluxloop::mlp
