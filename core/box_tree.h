#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "core/space.h"

namespace fluxloop {

/// A binary tree of items in space, each node split at the median of its longest side.
class BoxTree {
 public:
  struct Node {
    Box box;
    std::size_t begin = 0;  ///< Its items, as a range of `order`.
    std::size_t end = 0;
    std::size_t children = 0;  ///< The first of its two, which come after it; zero for a leaf.
  };

  /// Of no items.
  BoxTree() = default;
  BoxTree(std::span<const Box> items, std::size_t leaf_size);
  BoxTree(std::span<const Point> items, std::size_t leaf_size);

  /// Where each item stands in `order`.
  [[nodiscard]] std::vector<std::size_t> places() const;
  /// The same boxes around fewer items, whose places are given.
  [[nodiscard]] BoxTree pruned(std::span<const std::size_t> places) const;
  friend auto members_of(BoxTree& tree) { return std::tie(tree.nodes_, tree.order_); }

  /// The root is the first.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }

  /// Calls `visit(item)` for the items of each leaf within `reach` of the point, nearer leaves
  /// first. The visitor may shorten the reach.
  template <typename Visit>
  void near(const Point& point, const double& reach, Visit&& visit, std::size_t index = 0) const {
    const Node& node = nodes_[index];
    if (node.box.distance(point) > reach) return;
    if (node.children == 0) {
      for (std::size_t i = node.begin; i < node.end; ++i) visit(order_[i]);
      return;
    }
    const bool swapped =
        nodes_[node.children + 1].box.distance(point) < nodes_[node.children].box.distance(point);
    near(point, reach, visit, node.children + (swapped ? 1 : 0));
    near(point, reach, visit, node.children + (swapped ? 0 : 1));
  }

  /// The same for the leaves that hold the point, which is quicker.
  template <typename Visit>
  void holding(const Point& point, Visit&& visit, std::size_t index = 0) const {
    const Node& node = nodes_[index];
    if (!node.box.contains(point)) return;
    if (node.children == 0) {
      for (std::size_t i = node.begin; i < node.end; ++i) visit(order_[i]);
      return;
    }
    holding(point, visit, node.children);
    holding(point, visit, node.children + 1);
  }

 private:
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<std::size_t> order_;
};

}  // namespace fluxloop
