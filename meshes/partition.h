#pragma once

#include <tuple>

#include "core/box_tree.h"
#include "meshes/mesh.h"

namespace fluxloop {

/// The cells of each of `count` compact pieces, increasing. The `heavy` cells are shared evenly,
/// and so are the others.
[[nodiscard]] std::vector<std::vector<std::size_t>> partition(std::span<const Point> places,
                                                              const std::vector<bool>& heavy,
                                                              std::size_t count);

/// The positions of some nodes.
[[nodiscard]] std::vector<Point> points_at(std::span<const std::size_t> nodes,
                                           std::span<const Point> positions);

/// Nodes of which every piece of a mesh knows the places, though it has only some.
struct Outline {
  std::vector<Point> points;
  std::vector<std::size_t> nodes;
  std::vector<std::size_t> indices;  ///< Of those nodes among the points.

  Outline() = default;
  /// For a whole mesh.
  Outline(std::vector<std::size_t> all, std::span<const Point> positions);
};

/// Numbers the nodes of one piece after another, as each meets them, in time for that piece alone.
class PieceNumbers {
 public:
  explicit PieceNumbers(std::size_t whole_count) : numbers_(whole_count, none) {}

  void start_piece();
  /// The piece's number for a node of the whole, which it has from now on.
  std::size_t add(std::size_t node);

  /// The whole's number for each of the piece's nodes.
  [[nodiscard]] const std::vector<std::size_t>& originals() const { return originals_; }
  /// Those of the nodes that the piece has, in its numbers.
  [[nodiscard]] std::vector<std::size_t> restricted(std::span<const std::size_t> nodes) const;
  [[nodiscard]] Outline restricted(const Outline& whole) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  std::vector<std::uint32_t> numbers_;
  std::vector<std::size_t> originals_;
};

/// Some cells of a part, whose nodes join the piece.
[[nodiscard]] Part cut(const Part& whole, std::span<const std::size_t> cells, PieceNumbers& piece);

// What travels between ranks.
inline auto members_of(Part& part) {
  return std::tie(part.name, part.shape, part.nodes);
}
inline auto members_of(Mesh& mesh) {
  return std::tie(mesh.source, mesh.nodes, mesh.parts);
}
inline auto members_of(Outline& outline) {
  return std::tie(outline.points, outline.nodes, outline.indices);
}

}  // namespace fluxloop
