#include "surrogate/mlp/training/diffusion_residual.h"

#include <numbers>

#include "core/space.h"
#include "core/vectors.h"

namespace fluxloop::mlp {
namespace {

using Complex = std::complex<double>;

constexpr int spectrum_samples = 2000;
constexpr std::array parts{Complex(1, 0), Complex(0, -1)};

/// The mean of the current times exp(-j omega t) from zero to the end.
Complex harmonic_of(const Waveform& current, double omega, double end) {
  Complex sum;
  for (int k = 0; k < spectrum_samples; ++k) {
    const double time = (k + 0.5) * end / spectrum_samples;
    sum += current.at(time) * std::polar(1.0, -omega * time);
  }
  return sum / static_cast<double>(spectrum_samples);
}

}  // namespace

DiffusionResidual::DiffusionResidual(const PhysicsSettings& settings, std::span<const double> times,
                                     const Waveform& current) {
  if (settings.domain == "frequency") {
    add_harmonics(settings, times, current);
    return;
  }
  // The equation's mean over each interval, with the Laplacian by the trapezoidal rule.
  for (std::size_t frame = 1; frame < times.size(); ++frame) {
    const double step = times[frame] - times[frame - 1];
    const double weight = std::sqrt(step / (times.back() - times.front()));
    std::vector<double>& laplacian = of_laplacian.emplace_back(times.size());
    std::vector<double>& value = of_value.emplace_back(times.size());
    laplacian[frame - 1] = laplacian[frame] = weight / 2;
    value[frame - 1] = -weight / step;
    value[frame] = weight / step;
  }
}

void DiffusionResidual::add_transform(std::span<const double> times, double omega, Complex factor,
                                      bool with_ends) {
  std::vector<double>& laplacian = of_laplacian.emplace_back();
  std::vector<double>& value = of_value.emplace_back();
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    const bool last = frame + 1 == times.size();
    const double span = (times[last ? frame : frame + 1] - times[frame == 0 ? 0 : frame - 1]) / 2;
    const Complex wave = factor * std::polar(1 / times.back(), -omega * times[frame]);
    // The pulse is not periodic, so the transform of du/dt is j omega u plus the values at the
    // ends. The skin-depth current stands for a periodic one, and goes without them.
    const double ends = with_ends ? (last ? 1 : 0) - (frame == 0 ? 1 : 0) : 0;
    laplacian.push_back(span * wave.real());
    value.push_back((wave * Complex(ends, omega * span)).real());
  }
}

void DiffusionResidual::add_harmonics(const PhysicsSettings& settings,
                                      std::span<const double> times, const Waveform& current) {
  const double end = times.back();
  const double fundamental = 2 * std::numbers::pi / end;
  std::vector<Complex> spectrum;
  double power = 0;
  for (int n = 0; n <= settings.harmonics; ++n)
    power += std::norm(spectrum.emplace_back(harmonic_of(current, n * fundamental, end)));

  for (int n = 0; n <= settings.harmonics; ++n) {
    const double omega = n * fundamental;
    const double weight = power > 0 ? std::abs(spectrum[n]) / std::sqrt(power) : 0;
    // The real part, and then the imaginary one, which is zero at n = 0.
    for (const Complex part : std::span(parts).first(n == 0 ? 1 : 2)) {
      add_transform(times, omega, weight * part, settings.source == "exact");
      frequencies_.push_back(omega);
      currents_.push_back((weight * part * spectrum[n]).real());
    }
  }
}

std::vector<double> DiffusionResidual::exact_source(double conductivity,
                                                    std::span<const double> impulse) const {
  std::vector<double> source;
  for (const auto& row : of_value) source.push_back(mu0 * conductivity * inner(row, impulse));
  return source;
}

std::vector<double> DiffusionResidual::profile_source(
    const std::function<double(double)>& density) const {
  std::vector<double> source;
  for (std::size_t m = 0; m < size(); ++m)
    source.push_back(mu0 * currents_[m] * density(frequencies_[m]));
  return source;
}

}  // namespace fluxloop::mlp
