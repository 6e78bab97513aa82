#include "fem/magnetostatic/plating.h"

namespace fluxloop::magnetostatic {
namespace {

Vector3 area_of(const Plating& plating, std::size_t dipole) {
  const double* first = &plating.areas[3 * dipole];
  return {first[0], first[1], first[2]};
}

}  // namespace

Plating::Magnetisation Plating::magnetise(const Coefficients& steel,
                                          std::span<const Vector3> drives,
                                          std::span<const double> slopes) const {
  std::vector<Vector3> projected(regions.size());
  std::vector<double> sizes(regions.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto cell = static_cast<std::size_t>(cells[i]);
    projected[cell] = projected[cell] + area_of(*this, i);
    sizes[cell] += norm(area_of(*this, i));
  }
  Magnetisation result{std::vector<DoubleLayer>(regions.size())};
  for (std::size_t side = 0; side < shares.size(); ++side) {
    const std::size_t cell = side / 2;
    const auto region = static_cast<std::size_t>(regions[cell]);
    const double factor = shares[side] * steel.reluctivities[region];
    const double reaction = steel.susceptibilities[region] * slopes[side] * norm(projected[cell]);
    result.moments.push_back(factor * (dot(drives[region], projected[cell]) - reaction));
    DoubleLayer& layer = result.cells[cell];
    layer = {layer.drive + factor * drives[region], layer.offset - factor * reaction / sizes[cell]};
  }
  return result;
}

void Plating::add_dipoles(std::span<const DoubleLayer> layers, std::span<Vector3> all) const {
  for (std::size_t i = 0; !layers.empty() && i < cells.size(); ++i) {
    const Vector3 area = area_of(*this, i);
    Vector3& dipole = all[static_cast<std::size_t>(dipoles[i])];
    dipole = dipole +
             norm(area) * layers[static_cast<std::size_t>(cells[i])].at((1 / norm(area)) * area);
  }
}

}  // namespace fluxloop::magnetostatic
