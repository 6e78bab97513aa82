#pragma once

#include <span>
#include <vector>

namespace fluxloop {

/// The materials at which a reduced basis has been taught, each as the logarithms of its
/// coefficients.
///
/// A reduced model answers with its whole basis, and estimates the error by comparing with an inner
/// part of it. That says nothing where both lack the same thing. So the whole basis is also taught
/// the neighbours of every case, and is trusted only near what it was taught.
struct Anchors {
  using Key = std::vector<double>;

  /// Whether the comparison can be trusted at these materials.
  [[nodiscard]] bool cover(std::span<const double> key) const;
  /// Adds a key, and those of its neighbours that are new. Returns them, with the key first.
  [[nodiscard]] std::vector<Key> add(const Key& key);

  std::size_t width = 0;
  std::size_t count = 0;
  std::vector<double> keys;  ///< [anchor][coefficient]

 private:
  [[nodiscard]] bool any_within(double factor, std::span<const double> key) const;
};

/// How much larger than the inner basis's error an estimate is.
inline constexpr double estimate_margin = 2;

/// The error that a mesh adds where the fields change over `shortfall` times less than it was made
/// for. It is fitted, with a margin, to solves on finer meshes.
[[nodiscard]] double mesh_error(double shortfall);

}  // namespace fluxloop
