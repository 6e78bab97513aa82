#include "meshes/partition.h"

#include <numeric>

namespace fluxloop {

// Any stretch of a tree's order fills a compact region.
std::vector<std::vector<std::size_t>> partition(std::span<const Point> places,
                                                const std::vector<bool>& heavy, std::size_t count) {
  const BoxTree tree(places, 1 + places.size() / (8 * count));
  const auto heavy_count = static_cast<std::size_t>(std::ranges::count(heavy, true));
  const std::array totals{places.size() - heavy_count, heavy_count};
  std::array<std::size_t, 2> seen{};
  std::vector<std::size_t> owners(places.size());
  for (const std::size_t cell : tree.order()) {
    const std::size_t kind = heavy[cell] ? 1 : 0;
    owners[cell] = seen[kind]++ * count / totals[kind];
  }
  std::vector<std::vector<std::size_t>> pieces(count);
  for (std::size_t cell = 0; cell < owners.size(); ++cell) pieces[owners[cell]].push_back(cell);
  return pieces;
}

std::vector<Point> points_at(std::span<const std::size_t> nodes, std::span<const Point> positions) {
  std::vector<Point> points;
  points.reserve(nodes.size());
  for (const std::size_t node : nodes) points.push_back(positions[node]);
  return points;
}

Outline::Outline(std::vector<std::size_t> all, std::span<const Point> positions)
    : points(points_at(all, positions)), nodes(std::move(all)), indices(nodes.size()) {
  std::iota(indices.begin(), indices.end(), 0);
}

void PieceNumbers::start_piece() {
  for (const std::size_t node : originals_) numbers_[node] = none;
  originals_.clear();
}

std::size_t PieceNumbers::add(std::size_t node) {
  if (numbers_[node] == none) {
    numbers_[node] = static_cast<std::uint32_t>(originals_.size());
    originals_.push_back(node);
  }
  return numbers_[node];
}

std::vector<std::size_t> PieceNumbers::restricted(std::span<const std::size_t> nodes) const {
  std::vector<std::size_t> own;
  for (const std::size_t node : nodes) {
    if (numbers_[node] != none) own.push_back(numbers_[node]);
  }
  return own;
}

Outline PieceNumbers::restricted(const Outline& whole) const {
  Outline own;
  own.points = whole.points;
  own.nodes = restricted(whole.nodes);
  for (std::size_t i = 0; i < whole.nodes.size(); ++i) {
    if (numbers_[whole.nodes[i]] != none) own.indices.push_back(whole.indices[i]);
  }
  return own;
}

Part cut(const Part& whole, std::span<const std::size_t> cells, PieceNumbers& piece) {
  Part own{whole.name, whole.shape};
  own.nodes.reserve(cells.size() * info(whole.shape).parents.size());
  for (const std::size_t cell : cells) {
    for (const std::size_t node : whole.cell(cell)) own.nodes.push_back(piece.add(node));
  }
  return own;
}

}  // namespace fluxloop
