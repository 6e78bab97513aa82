// A thin plate is a sheet that carries the magnetisation along it, between two double layers that
// carry the magnetisation across it, one for each half of the thickness. B is continuous across a
// face, so there M = (chi B + Br) / mu. Each layer takes B from its own side, which keeps the field
// outside a shield out of its inside.
//
// The layers' own field is smaller than their cause by the plate's thickness over the device's
// size. So they are found once, from the solution without them, and the steel then responds to
// them.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "core/space.h"

namespace fluxloop::magnetostatic {

/// The steel's coefficients, by region.
struct Coefficients {
  std::vector<double> susceptibilities;  ///< For a shell, times its thickness.
  std::vector<double> reluctivities;     ///< Of a shell, 1 / mu; otherwise zero.

  bool operator==(const Coefficients&) const = default;
};

inline auto members_of(Coefficients& own) {
  return std::tie(own.susceptibilities, own.reluctivities);
}

/// The magnetisation across one cell of a shell, times the thickness.
struct DoubleLayer {
  Vector3 drive{};
  double offset = 0;

  [[nodiscard]] Vector3 at(const Vector3& normal) const {
    return (dot(drive, normal) + offset) * normal;
  }
};

/// The cells of all shells, and the steel's dipoles that lie in them. Models store it as numbers.
struct Plating {
  struct Magnetisation {
    std::vector<DoubleLayer> cells;
    std::vector<double> moments;  ///< Along the normal, as [cell][side].
  };

  /// `drives` are chi B0 + Br by region, times the thickness. `slopes` are those of the potential
  /// along each cell's normal, as [cell][side].
  [[nodiscard]] Magnetisation magnetise(const Coefficients& steel, std::span<const Vector3> drives,
                                        std::span<const double> slopes) const;
  void add_dipoles(std::span<const DoubleLayer> layers, std::span<Vector3> all) const;

  std::vector<double> regions;  ///< By cell.
  std::vector<double> shares;   ///< Of the thickness, as [cell][side].
  std::vector<double> dipoles;  ///< The index of each of the shells' among all.
  std::vector<double> cells;    ///< That of each one's cell.
  std::vector<double> areas;    ///< Its weight times its normal, as [dipole][axis].
};

}  // namespace fluxloop::magnetostatic
