#pragma once

#include <array>
#include <complex>
#include <numbers>
#include <span>

namespace fluxloop {

/// One term of a rule that finds a real function from its Laplace transform F:
///   f(t) = the sum of Re(weight F(node / t)) / t
struct InversionTerm {
  std::complex<double> node;
  std::complex<double> weight;
};
using InversionRule = std::span<const InversionTerm>;

inline constexpr std::size_t most_inversion_terms = 7;

/// For transforms whose poles are all real and at most zero: the midpoint rule on Talbot's contour,
/// with the parameters of Trefethen, Weideman and Schmelzer. It gives exp(s t) - 1 to a relative
/// 1e-6, whatever the pole s and the time.
inline InversionRule talbot_rule() {
  static const auto terms = [] {
    constexpr double points = 2 * most_inversion_terms;
    std::array<InversionTerm, most_inversion_terms> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double angle = std::numbers::pi * static_cast<double>(2 * i + 1) / points;
      const double cot = 1 / std::tan(0.6407 * angle);
      const std::complex node =
          points * std::complex(0.5017 * angle * cot - 0.6122, 0.2645 * angle);
      const std::complex normal(0.2645, 0.5017 * (0.6407 * angle * (1 + cot * cot) - cot));
      all[i] = {node, 2.0 * std::exp(node) * normal};
    }
    return all;
  }();
  return terms;
}

/// For any stable poles: the partial fractions of the (3, 4) Pade approximant of the exponential,
/// which lets no mode grow and damps the fastest. Its relative error is 7e-7 |s t|^8, so at 30
/// steps a period a ringing drifts by 1e-10 of its amplitude in each.
inline InversionRule pade_rule() {
  static constexpr std::array<InversionTerm, 2> terms{
      {{{3.2128068968715340, 4.7730874332766425}, {22.603079991942974, -24.943351700500463}},
       {{4.7871931031284660, 1.5674764168952081}, {-26.603079991942974, 120.14346547409489}}}};
  return terms;
}

}  // namespace fluxloop
