#include "core/box_tree.h"

#include <numeric>

namespace fluxloop {

namespace {

std::vector<Box> boxes_at(std::span<const Point> points) {
  std::vector<Box> boxes;
  for (const Point& point : points) boxes.push_back({point, point});
  return boxes;
}

}  // namespace

BoxTree::BoxTree(std::span<const Point> items, std::size_t leaf_size)
    : BoxTree(boxes_at(items), leaf_size) {}

BoxTree::BoxTree(std::span<const Box> items, std::size_t leaf_size)
    : nodes_{{.end = items.size()}}, order_(items.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::vector<Point> centres;
  centres.reserve(items.size());
  for (const Box& item : items) centres.push_back(item.centre());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Node node = nodes_[index];
    node.box = items[order_[node.begin]];
    for (std::size_t i = node.begin; i < node.end; ++i)
      node.box = node.box.joined(items[order_[i]]);
    if (node.end - node.begin > leaf_size) {
      const std::size_t axis = node.box.axes_by_size()[2];
      const std::size_t middle = (node.begin + node.end) / 2;
      std::nth_element(
          &order_[node.begin], &order_[middle], order_.data() + node.end,
          [&](std::size_t a, std::size_t b) { return centres[a][axis] < centres[b][axis]; });
      node.children = nodes_.size();
      nodes_.push_back({.begin = node.begin, .end = middle});
      nodes_.push_back({.begin = middle, .end = node.end});
    }
    nodes_[index] = node;
  }
}

}  // namespace fluxloop
