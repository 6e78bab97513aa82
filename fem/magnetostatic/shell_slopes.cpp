#include "fem/magnetostatic/shell_slopes.h"

#include "core/vectors.h"

namespace fluxloop::magnetostatic {

ShellSlopes::ShellSlopes(World ranks, ShellSides shells)
    : ranks_(std::move(ranks)), shells_(std::move(shells)) {
  for (const ShellSide& side : shells_.sides) {
    for (const int sector : side.sectors) {
      for (std::size_t i = 0; i < side.nodes.size(); ++i)
        add_term(sector, side.nodes[i], -side.outward * side.area * side.slopes[i]);
    }
  }
}

void ShellSlopes::add_term(int sector, std::size_t node, double weight) {
  terms_.push_back({sector, static_cast<std::uint32_t>(node), weight / shells_.areas[sector]});
}

// The flux is tested with the corner's shape function of degree 1.
void ShellSlopes::add_part(std::size_t index, const Part& part, std::span<const double> matrices) {
  const ShapeInfo& shape = info(part.shape);
  const std::size_t count = shape.parents.size();
  const std::vector<int> sectors = std::move(shells_.sectors[index]);
  for (std::size_t i = 0; i < sectors.size(); ++i) {
    if (sectors[i] < 0) continue;
    const std::size_t cell = i / shape.corners.size();
    const auto corner = static_cast<int>(i % shape.corners.size());
    std::vector<double> row;
    for (std::size_t node = 0; node < count; ++node) {
      const std::vector<int>& parents = shape.parents[node];
      if (std::ranges::count(parents, corner) == 0) continue;
      add_scaled(row, 1 / static_cast<double>(parents.size()),
                 matrices.subspan((cell * count + node) * count, count));
    }
    for (std::size_t node = 0; node < count; ++node)
      add_term(sectors[i], part.cell(cell)[node], row[node]);
  }
}

std::vector<double> ShellSlopes::of(std::span<const double> potential) const {
  std::vector<double> defects(shells_.areas.size());
  for (const Term& term : terms_) defects[term.sector] += term.weight * potential[term.node];
  ranks_.sum(defects);
  std::vector<double> slopes;
  for (const ShellSide& side : shells_.sides) {
    double& slope = slopes.emplace_back();
    for (std::size_t i = 0; i < side.nodes.size(); ++i)
      slope += side.slopes[i] * potential[side.nodes[i]];
    for (const int sector : side.sectors) slope += side.outward * defects[sector];
  }
  return slopes;
}

std::vector<double> ShellSlopes::load_of(std::span<const double> moments, std::size_t nodes) const {
  std::vector<double> load(nodes);
  std::vector<double> by_sector(shells_.areas.size());
  for (std::size_t k = 0; const ShellSide& side : shells_.sides) {
    const double moment = moments[k++];
    for (std::size_t i = 0; i < side.nodes.size(); ++i)
      load[side.nodes[i]] += side.slopes[i] * moment;
    for (const int sector : side.sectors) by_sector[sector] += side.outward * moment;
  }
  ranks_.sum(by_sector);
  for (const Term& term : terms_) load[term.node] += term.weight * by_sector[term.sector];
  return load;
}

}  // namespace fluxloop::magnetostatic
