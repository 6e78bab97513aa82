#include "meshes/mesh.h"

#include <algorithm>

namespace fluxloop {
namespace {

/// Where a missing node lies: on a straight edge, or on the smoothest patch through the edges.
Point missing_node(const Mesh& mesh, const ShapeInfo& shape, std::span<const std::size_t> known) {
  const std::vector<int>& corners = shape.parents[known.size()];
  const auto count = static_cast<double>(corners.size());
  Point sum{};
  for (std::size_t i = 0; i < known.size(); ++i) {
    const std::vector<int>& own = shape.parents[i];
    const bool belongs = std::ranges::all_of(
        own, [&](int corner) { return std::ranges::count(corners, corner) > 0; });
    if (!belongs || own.size() > 2) continue;
    const double corner_weight = corners.size() == 2 ? 0.5 : -0.25;
    sum = sum + (own.size() == 1 ? corner_weight : 2 / count) * mesh.nodes[known[i]];
  }
  return sum;
}

/// Out of line, so that `info`, which is called for every cell, stays a few instructions.
[[gnu::noinline]] std::array<ShapeInfo, 4> make_shapes() {
  // clang-format off
  return {{
      {2, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
       {{0}, {1}, {2}, {0, 1}, {1, 2}, {2, 0}},
       {{0, 1, 2}},
       {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}, {3, 4, 5}}},
      {2, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
       {{0}, {1}, {2}, {3}, {0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 1, 2, 3}},
       {{0, 1, 2, 3}},
       {{0, 4, 8}, {4, 1, 8}, {1, 5, 8}, {5, 2, 8}, {2, 6, 8}, {6, 3, 8}, {3, 7, 8}, {7, 0, 8}}},
      {3, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
       {{0}, {1}, {2}, {3}, {0, 1}, {1, 2}, {0, 2}, {0, 3}, {2, 3}, {1, 3}},
       {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}},
       {{0, 1, 2, 3}}},
      {3, {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
       {{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7},
        {0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3}, {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7},
        {0, 1, 2, 3}, {0, 1, 5, 4}, {0, 3, 7, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7},
        {0, 1, 2, 3, 4, 5, 6, 7}},
       {{0, 1, 2, 3}, {0, 1, 5, 4}, {0, 3, 7, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}},
       {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}}},
  }};
  // clang-format on
}

}  // namespace

const ShapeInfo& info(Shape shape) {
  static const std::array<ShapeInfo, 4> shapes = make_shapes();
  return shapes[static_cast<std::size_t>(shape)];
}

Point mean_of(std::span<const Point> points, std::span<const int> some) {
  Point sum{};
  for (const int index : some) sum = sum + points[index];
  return (1 / static_cast<double>(some.size())) * sum;
}

Box Mesh::box_of(std::span<const std::size_t> some) const {
  Box box{nodes[some.front()], nodes[some.front()]};
  for (const std::size_t node : some) box = box.joined({nodes[node], nodes[node]});
  return box;
}

std::size_t MeshBuilder::middle(std::span<const std::size_t> cell, std::span<const int> corners,
                                std::size_t given) {
  if (!middles_ || (corners.size() != 2 && corners.size() != 4)) return given;
  return middles_->number(corner_key(cell, corners), given);
}

void MeshBuilder::share_middles() {
  middles_.emplace(mesh_->nodes.size());
  for (Part& part : mesh_->parts) {
    const auto& parents = info(part.shape).parents;
    for (std::size_t i = 0; i < part.nodes.size(); ++i)
      part.nodes[i] =
          middle(part.cell(i / parents.size()), parents[i % parents.size()], part.nodes[i]);
  }
}

void MeshBuilder::add(const std::string& name, Shape shape, std::span<const std::size_t> nodes) {
  auto part = std::ranges::find_if(
      mesh_->parts, [&](const Part& other) { return other.shape == shape && other.name == name; });
  if (part == mesh_->parts.end()) part = mesh_->parts.insert(part, {name, shape});
  const ShapeInfo& kind = info(shape);
  if (!middles_ && nodes.size() < kind.parents.size()) share_middles();
  const std::size_t start = part->nodes.size();
  for (std::size_t i = 0; i < kind.parents.size(); ++i) {
    const std::size_t node =
        middle(nodes, kind.parents[i], i < nodes.size() ? nodes[i] : mesh_->nodes.size());
    if (node == mesh_->nodes.size()) {
      mesh_->nodes.push_back(missing_node(*mesh_, kind, std::span(part->nodes).subspan(start)));
    }
    part->nodes.push_back(node);
  }
}

}  // namespace fluxloop
