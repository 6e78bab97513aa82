#include "core/noise_check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <unsupported/Eigen/FFT>

// Powers are scaled so that white noise has its variance at every frequency.

namespace fluxloop {
namespace {

/// Of a normal variable's magnitude, in standard deviations.
constexpr double normal_median = 0.6745;
/// In standard deviations; a normal variable exceeds it with a chance of 2e-9.
constexpr double outlier = 6;
/// Over the mean power of the noise at a frequency, which noise exceeds with a chance of exp(-30).
/// That leaves room for the error of the mean.
constexpr double spectral_peak = 30;
/// An instrument's noise falls with the frequency, or rises by less than this factor in power.
constexpr double highest_hump = 5;
/// Fewer averaged samples than this do not show what the noise is.
constexpr std::size_t fewest_samples = 256;
/// A brief or quickly sweeping tone stands out in a short frame, and a weak one in a long frame.
constexpr std::array<std::size_t, 3> frame_lengths{64, 512, 4096};
constexpr std::size_t bands = 32;

double median(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The sums of the first 0, 1, 2 and more values.
std::vector<double> running_sums(std::span<const double> values) {
  std::vector<double> sums(values.size() + 1);
  std::partial_sum(values.begin(), values.end(), sums.begin() + 1);
  return sums;
}

/// Where the mean of `after` samples, less that of the `before` samples up to them, stands out.
void find_outliers(const Remainder& remainder, std::span<const double> sums, std::size_t before,
                   std::size_t after, std::vector<Signal>& found) {
  const auto size_at = [&](std::size_t i) {
    return std::abs(sums[i + after] - 2 * sums[i] + sums[i - before]) / static_cast<double>(after);
  };
  const auto counts = [&](std::size_t i) {
    return std::min({remainder.run_lengths[i - before], remainder.run_lengths[i],
                     remainder.run_lengths[i + after - 1]}) > 1;
  };
  // A sixth of the samples is enough for the median. They come in rows, which no period misleads.
  std::vector<double> sizes;
  for (std::size_t i = before; i + after < sums.size(); i += i % 97 == 16 ? 81 : 1) {
    if (counts(i)) sizes.push_back(size_at(i));
  }
  const double noise = sizes.size() < fewest_samples ? 0 : median(sizes) / normal_median;
  const double limit = outlier * std::max(noise, remainder.least_noise);
  for (std::size_t i = before; i + after < sums.size(); ++i) {
    if (size_at(i) > limit && counts(i)) found.push_back({i - before, i + after});
  }
}

/// The power at each frequency above zero in some samples.
struct Frame {
  std::size_t first = 0;
  std::size_t last = 0;
  bool mostly_averaged = false;
  std::vector<double> powers;
};

/// Under Hann's window. Frames overlap by half, and reach past both ends.
std::vector<Frame> spectra_of(const Remainder& remainder, std::size_t length) {
  std::vector<double> window(length);
  for (std::size_t i = 0; i < length; ++i)
    window[i] = std::pow(
        std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(length)), 2);
  const double whole = 0.375 * static_cast<double>(length);
  const std::size_t half = length / 2;
  Eigen::FFT<double> transform({}, Eigen::FFT<double>::HalfSpectrum);
  std::vector<double> samples(length);
  std::vector<std::complex<double>> spectrum;
  std::vector<Frame> frames;
  for (std::size_t middle = 0; middle < remainder.values.size() + half; middle += half) {
    Frame frame{middle - std::min(middle, half), std::min(middle + half, remainder.values.size())};
    std::ranges::fill(samples, 0);
    double weight = 0;
    for (std::size_t i = frame.first; i < frame.last; ++i) {
      const std::size_t at = i + half - middle;
      samples[at] = window[at] * remainder.values[i];
      weight += remainder.run_lengths[i] > 1 ? window[at] * window[at] : 0;
    }
    if (weight == 0) continue;
    transform.fwd(spectrum, samples);
    frame.mostly_averaged = weight > 0.9 * whole;
    frame.powers.resize(half);
    for (std::size_t k = 0; k < half; ++k) frame.powers[k] = std::norm(spectrum[k + 1]) / whole;
    frames.push_back(std::move(frame));
  }
  return frames;
}

/// The usual power in each band, whatever a few frames or frequencies hold. It is empty if too
/// little was averaged to tell.
std::vector<double> band_powers(std::span<const Frame> frames) {
  std::vector<double> usual;
  std::vector<double> powers;
  for (std::size_t band = 0; band < bands; ++band) {
    powers.clear();
    for (const Frame& frame : frames) {
      if (!frame.mostly_averaged) continue;
      const std::size_t width = frame.powers.size() / bands;
      std::ranges::copy(std::span(frame.powers).subspan(band * width, width),
                        std::back_inserter(powers));
    }
    if (powers.size() < fewest_samples / 2) return {};
    usual.push_back(median(powers) / std::numbers::ln2);
  }
  return usual;
}

void find_tones(std::span<const Frame> frames, std::span<const double> usual, double least_power,
                std::vector<Signal>& found) {
  // A steep filter may cut off within a band.
  std::array<double, bands> limits{};
  for (std::size_t band = 0; band < bands; ++band) {
    limits[band] = spectral_peak * std::max({least_power, usual[band == 0 ? 0 : band - 1],
                                             usual[band], usual[std::min(band + 1, bands - 1)]});
  }
  std::vector<Signal> tones;
  for (const Frame& frame : frames) {
    const std::size_t width = frame.powers.size() / bands;
    for (std::size_t band = bands; band-- > 0;) {
      const auto powers = std::span(frame.powers).subspan(band * width, width);
      const auto peak = std::ranges::max_element(powers);
      if (*peak <= limits[band]) continue;
      const auto cycles = static_cast<double>(&*peak - frame.powers.data() + 1);
      tones.push_back({frame.first, frame.last, static_cast<double>(2 * bands * width) / cycles});
      break;
    }
  }
  // A tone that shows in many frames is in the others too, only just under the limit.
  if (tones.size() > 4 && 4 * tones.size() > frames.size()) {
    tones = {{frames.front().first, frames.back().last,
              std::ranges::min(tones, {}, &Signal::period).period}};
  }
  found.insert(found.end(), tones.begin(), tones.end());
}

/// The record's power at periods of about twice `length` samples, from the bends of their means.
double power_of_means(std::span<const double> sums, std::size_t length) {
  double squares = 0;
  double count = 0;
  for (std::size_t i = 0; i + 3 * length < sums.size(); i += length / 4, ++count) {
    squares += std::pow(
        sums[i + 3 * length] - 3 * sums[i + 2 * length] + 3 * sums[i + length] - sums[i], 2);
  }
  return squares / count / static_cast<double>(6 * length);
}

/// A chirp that sweeps again and again fills whole bands. Unlike noise, it leaves lower ones empty.
void find_humps(const Remainder& remainder, std::span<const double> usual, double least_power,
                std::vector<Signal>& found) {
  const std::vector<double> sums = running_sums(remainder.record);
  double lower = power_of_means(sums, 256);
  for (std::size_t band = 0; band < bands; ++band) {
    for (const std::size_t length : {64, 16, 4}) {
      if (band == 2 * bands / length) lower = std::min(lower, power_of_means(sums, length));
    }
    if (usual[band] > highest_hump * std::max(lower, least_power))
      found.push_back({0, remainder.values.size(), 2.0 * bands / static_cast<double>(band + 1)});
  }
}

}  // namespace

std::vector<Signal> find_signals(const Remainder& remainder) {
  std::vector<Signal> found;
  const std::vector<double> sums = running_sums(remainder.values);
  // A spike, a steep edge, and a lower edge.
  for (const auto& [before, after] : {std::pair{0, 1}, {1, 1}, {8, 8}})
    find_outliers(remainder, sums, before, after, found);
  // These spread over every frequency of a long frame, so tones are looked for once they have gone.
  if (!found.empty()) return found;
  const double least_power = remainder.least_noise * remainder.least_noise;
  for (const std::size_t length : frame_lengths) {
    const std::vector<Frame> frames = spectra_of(remainder, length);
    const std::vector<double> usual = band_powers(frames);
    // What is left between many kept samples cannot be shown to be noise.
    if (usual.empty()) return {{0, remainder.values.size()}};
    // A frame that is cut short leaks into bands that a filter has emptied.
    const double leakage = std::reduce(usual.begin(), usual.end()) / bands / 4;
    // Rounding a slope to a converter's steps makes a tone, which has half of this power.
    const double rounding = least_power * static_cast<double>(length) / 8;
    find_tones(frames, usual, std::max({least_power, leakage, rounding / spectral_peak}), found);
    if (length == frame_lengths.back()) find_humps(remainder, usual, least_power, found);
  }
  return found;
}

}  // namespace fluxloop
